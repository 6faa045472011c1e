"""The OAuth token endpoint that a key file names, so that a job shows whose key sent it."""

from urllib.parse import parse_qs

from google.auth import jwt

from .routing import route


@route("POST", "/token")
def issue_token(_standin, request):
    [assertion] = parse_qs(request.content.decode())["assertion"]
    account = jwt.decode(assertion, verify=False)["iss"]
    return {"access_token": f"token-of-{account}", "token_type": "Bearer", "expires_in": 3600}
