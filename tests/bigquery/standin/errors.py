"""Errors in the shape that the REST API documents."""

_STATUS = {
    "accessDenied": 403,
    "conditionNotMet": 412,
    "duplicate": 409,
    "notFound": 404,
    "notImplemented": 501,
    "rateLimitExceeded": 403,
}


class ApiError(Exception):
    def __init__(self, reason, message):
        super().__init__(message)
        self.status = _STATUS.get(reason, 400)
        self.detail = {"reason": reason, "message": message, "domain": "global"}

    def body(self):
        return {"error": {"code": self.status, "message": str(self), "errors": [self.detail]}}
