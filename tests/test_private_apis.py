"""Each private part of another library that vadviz leans on, tried on the installed version."""

import asyncio
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from jinja2 import DictLoader
from tornado.httpserver import HTTPServer
from tornado.ioloop import IOLoop
from tornado.web import Application
from voila.app import Voila
from voila.configuration import VoilaConfiguration
from voila.exporter import VoilaExporter
from voila.request_info_handler import RequestInfoSocketHandler

from vadviz import private_apis


@pytest.mark.skipif(sys.platform != "linux" or torch.__version__ < "2.5", reason="needs /proc and torch 2.5")
def test_torch_and_the_system_agree_on_bfloat16():
    flags = Path("/proc/cpuinfo").read_text().split()
    assert private_apis.cpu_has_bfloat16() is ("avx512_bf16" in flags)


@pytest.mark.parametrize(
    ("functions", "expected"),
    [
        ({"get_capabilities": lambda: {"avx512_bf16": True}}, True),
        ({"get_capabilities": lambda: {"avx512_bf16": False}}, False),
        ({"get_capabilities": lambda: {"neon": True}}, False),
        ({"_is_avx512_bf16_supported": lambda: True}, True),
        ({"_is_avx512_bf16_supported": lambda: False}, False),
        ({}, False),
    ],
    ids=["2.11 with", "2.11 without", "2.11 on ARM", "2.5 with", "2.5 without", "2.4"],
)
def test_each_torch_is_asked_in_its_own_way(monkeypatch, functions, expected):
    for name in ("get_capabilities", "_is_avx512_bf16_supported"):
        monkeypatch.delattr(torch.cpu, name, raising=False)
    for name, function in functions.items():
        monkeypatch.setattr(torch.cpu, name, function, raising=False)
    assert private_apis.cpu_has_bfloat16() is expected


def test_voila_keeps_a_query_until_it_is_forgotten():
    def kept():
        return "scene=mine" in repr(vars(RequestInfoSocketHandler))

    RequestInfoSocketHandler.send_updates({"kernel_id": "ours", "payload": {"QUERY_STRING": "scene=mine"}})
    private_apis.forget_query("another")
    assert kept()
    private_apis.forget_query("ours")
    assert not kept()


def test_voila_starts_its_server_with_the_idle_timeout(monkeypatch):
    timeouts = []

    def listen(server, *_, **__):
        timeouts.append(server.conn_params.header_timeout)
        IOLoop.current().add_callback(IOLoop.current().stop)

    monkeypatch.setattr(HTTPServer, "listen", listen)
    monkeypatch.setattr(Voila, "stop", lambda _: None)  # it has no kernels to end
    monkeypatch.setattr(Voila, "display_url", "")
    voila = Voila(open_browser=False)
    voila.voila_configuration = VoilaConfiguration()
    with asyncio.Runner():
        voila.app = Application()
        private_apis.close_idle_connections(voila, 5)
        voila.listen()
    assert timeouts == [5]


def test_a_second_page_compiles_no_template(monkeypatch, tmp_path):
    monkeypatch.setattr(VoilaExporter, "_create_environment", VoilaExporter._create_environment)
    private_apis.compile_templates_once(tmp_path)
    first, second = (
        VoilaExporter(extra_loaders=[DictLoader({"sum": "{{ 1 + 1 }}"})]).environment for _ in range(2)
    )
    first.get_template("sum")
    monkeypatch.setattr(second, "compile", None)
    assert second.get_template("sum").render() == "2"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("modules", "unwanted"),
    [
        ("vadviz.cli, vadviz.private_apis", {"torch", "voila", "jupyter_server"}),
        ("vadviz.serving.lab, vadviz.serving.server", {"torch"}),
        ("vadviz.device", {"voila"}),
    ],
)
def test_a_library_is_loaded_only_where_it_is_used(modules, unwanted):
    command = [sys.executable, "-c", f"import sys, {modules}; print(*sys.modules)"]
    assert unwanted & set(subprocess.check_output(command, text=True).split()) == set()
