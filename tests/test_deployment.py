"""Policy for the Compose deployment. Nothing here needs Docker."""

import base64
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[1]
SERVICES = yaml.safe_load((ROOT / "docker-compose.yaml").read_text())["services"]
LONG_RUNNING = ["postgres", "api-server", "scheduler", "dag-processor", "triggerer"]
REQUIRED_VARIABLE = r"\$\{(\w+):\?[^}]+\}"


def assignments(env_file):
    return dict(re.findall(r"^(\w+)=(.*)$", env_file.read_text(), re.MULTILINE))


def test_only_the_ui_is_published_and_only_on_loopback():
    published = {name: each["ports"] for name, each in SERVICES.items() if "ports" in each}
    assert list(published) == ["api-server"]
    assert all(port.startswith("127.0.0.1:") for port in published["api-server"])
    assert not any("network_mode" in each for each in SERVICES.values())


@pytest.mark.parametrize("name", LONG_RUNNING)
def test_each_service_is_health_checked_and_restarted(name):
    assert SERVICES[name]["healthcheck"]["test"][0] == "CMD"
    assert SERVICES[name]["restart"] == "unless-stopped"


def test_airflow_starts_only_after_init():
    def waits_for_init(name):
        needs = SERVICES[name].get("depends_on", {})
        if "init" in needs:
            return needs["init"]["condition"] == "service_completed_successfully"
        return any(map(waits_for_init, needs))

    assert {name for name in SERVICES if not waits_for_init(name)} == {"postgres", "init"}


def test_host_files_are_mounted_read_only():
    mounts = {mount for each in SERVICES.values() for mount in each["volumes"]}
    from_host = {mount for mount in mounts if mount.startswith((".", "/", "$"))}
    assert from_host
    assert all(mount.endswith(":ro") for mount in from_host)


def test_secrets_have_no_value_or_default_in_the_repository():
    secrets = [
        value
        for each in SERVICES.values()
        for name, value in each["environment"].items()
        if re.search(r"(PASSWORD|SECRET|KEY|CONN)$", name)
    ]
    pattern = rf"(?:[\w+]+://\w+:)?{REQUIRED_VARIABLE}(?:@\S+)?"
    matches = [re.fullmatch(pattern, value) for value in secrets]
    assert matches
    assert all(matches)
    assert assignments(ROOT / ".env.example") == {match[1]: "" for match in matches}


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
def test_the_documented_command_generates_every_secret(tmp_path):
    example = Path(shutil.copy(ROOT / ".env.example", tmp_path))
    command = "\n".join(re.findall(r"^#   (.*)$", example.read_text(), re.MULTILINE))
    subprocess.run(["sh", "-ec", command], cwd=tmp_path, check=True)
    secrets = assignments(tmp_path / ".env")
    assert len(set(secrets.values())) == len(assignments(example))
    # Fernet demands exactly this form, and it is also safe inside the database's URL.
    for value in secrets.values():
        assert re.fullmatch(r"[\w-]+=", value)
        assert len(base64.urlsafe_b64decode(value)) == 32


def test_the_image_takes_listed_files_only_and_drops_root():
    patterns = re.findall(r"^[^#\n].*$", (ROOT / ".dockerignore").read_text(), re.MULTILINE)
    assert patterns[0] == "*"
    assert not {"!.env", "!include"} & set(patterns)
    assert re.findall(r"^USER (.+)$", (ROOT / "Dockerfile").read_text(), re.MULTILINE) == [
        "airflow"
    ]
