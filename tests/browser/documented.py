"""The set-ups of docs/serving.md, run from its own code blocks. Only their ports and folders are changed."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from tests.browser import harness
from tests.serving.conftest import eventually

ROOT = Path(__file__).parents[2]
PASSWORD = "a class's password"
# In the place of Debian's nginx.conf. Its second server is the course's site, under any other name.
NGINX = """
daemon off;
master_process off;
pid nginx.pid;
events {{}}
http {{
    access_log access.log;
    client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp;
    uwsgi_temp_path temp; scgi_temp_path temp;
    {documented}
    server {{
        listen 127.0.0.1:{port} ssl default_server;
        listen 127.0.0.1:{plain_port};
        ssl_certificate fullchain.pem;
        ssl_certificate_key privkey.pem;
        access_log off;
        root site;
        location = /favicon.ico {{ return 204; }}
    }}
}}
"""
# What the docs leave to the hub's owner: its addresses, its users, and how their servers start.
HUB = """
c.JupyterHub.bind_url = "http://127.0.0.1:{ports[0]}"
c.JupyterHub.hub_bind_url = "http://127.0.0.1:{ports[1]}"
c.ConfigurableHTTPProxy.api_url = "http://127.0.0.1:{ports[2]}"
c.ConfigurableHTTPProxy.command = [{proxy!r}]
c.JupyterHub.authenticator_class = "dummy"
c.DummyAuthenticator.password = {password!r}
c.Authenticator.allowed_users = {users!r}
c.JupyterHub.spawner_class = "simple"
c.SimpleLocalProcessSpawner.home_dir_template = {homes!r}
c.Spawner.cmd = [{python!r}, "-m", "jupyterhub.singleuser", "--allow-root"]
c.Spawner.env_keep = ["PATH", "PYTHONPATH"]
c.Spawner.http_timeout = c.Spawner.start_timeout = 120
"""


def block(section, language, changes=None):
    """The section's first code block in that language."""
    text = (ROOT / "docs" / "serving.md").read_text(encoding="utf-8").split(f"\n## {section}\n")[1]
    code = re.search(rf"```{language}\n(.*?)```", text, re.DOTALL)[1]
    for old, new in (changes or {}).items():
        assert old in code, f"docs/serving.md no longer has {old!r} under {section!r}"
        code = code.replace(old, str(new))
    return code


def serve(section, folder, *more):
    """The section's `vadviz serve` command."""
    return harness.server([*shlex.split(block(section, "sh", {"--port 8866": ""})), *more], folder)


@contextmanager
def nginx(folder, upstream, port, plain_port):
    """Serves `upstream` as class.example, and `folder / "site"` under other names and over plain HTTP."""
    program = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
    assert program, "This test needs nginx: apt install nginx"
    certify = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=class.example -keyout privkey.pem -out"
    subprocess.run([*certify.split(), "fullchain.pem"], cwd=folder, check=True, capture_output=True)
    changes = {
        "listen 443": f"listen 127.0.0.1:{port}",
        "/etc/ssl/class.example/": "",
        "http://127.0.0.1:8866": upstream,
    }
    documented = block("Behind a proxy", "nginx", changes)
    (folder / "nginx.conf").write_text(NGINX.format(documented=documented, port=port, plain_port=plain_port))
    (folder / "site").mkdir()
    with harness.listening([program, "-p", folder, "-c", "nginx.conf", "-e", "stderr"], port, folder):
        yield


@contextmanager
def hub(folder, users):
    """Yields its address. `folder` stands for /srv."""
    proxy = ROOT / "node_modules" / ".bin" / "configurable-http-proxy"
    assert proxy.exists(), "This test needs JupyterHub's proxy: run `npm ci`"
    for user in users:
        (folder / user).mkdir()
        shutil.copy(ROOT / "notebooks" / "dashboard.ipynb", folder / user)
    ports = [harness.free_port() for _ in range(3)]
    own = HUB.format(
        ports=ports,
        proxy=str(proxy),
        password=PASSWORD,
        users=set(users),
        homes=f"{folder}/{{username}}",
        python=sys.executable,
    )
    documented = block("Larger groups", "python", {"/srv/": f"{folder}/"})
    (folder / "jupyterhub_config.py").write_text(own + documented)
    with harness.listening([sys.executable, "-m", "jupyterhub"], ports[0], folder):
        (log,) = folder.glob("server-*.log")
        eventually(lambda: "JupyterHub is now running" in log.read_text())  # its proxy listens first
        yield f"http://127.0.0.1:{ports[0]}"
