"""Detection through the real pynvml and ctypes, against a stand-in driver."""

import pytest

from blackwell_build.probe.gpus import bus, probe_host
from blackwell_build.probe.gpus.health import driver_findings
from blackwell_build.probe.gpus.sighting import Sighting
from support.projects import script
from support.tools import GB10, RTX_3090, RTX_5060_TI, path_with

NVML_QUERIES = [
    "nvmlInitWithFlags",
    "nvmlSystemGetDriverVersion",
    "nvmlSystemGetCudaDriverVersion",
    "nvmlDeviceGetCount_v2",
    "nvmlDeviceGetHandleByIndex_v2",
    "nvmlDeviceGetName",
    "nvmlDeviceGetCudaComputeCapability",
    "nvmlDeviceGetPciInfo_v3",
    "nvmlDeviceGetUUID",
]


def capabilities(ran, key="gpus"):
    return [gpu["compute_capability"] for gpu in ran.json[key]]


def test_nvml(cli, pretend, nvcc):
    ran = cli("detect", "--json", env=pretend(RTX_5060_TI, driver="595.04,13050"))
    assert ran.json["gpus"] == [
        {"name": "NVIDIA GeForce RTX 5060 Ti", "compute_capability": "12.0", "source": "nvml"}
    ]
    assert ran.json["driver"] == {"version": "595.04", "cuda": "13.5"}
    assert (ran.status, ran.json["architectures"]) == (0, ["120a-real"])


@pytest.mark.parametrize("query", NVML_QUERIES)
def test_any_one_query_may_fail(cli, pretend, query):
    ran = cli("detect", "--json", env=pretend(GB10, STAND_IN_FAIL=query))
    assert (capabilities(ran), ran.json["driver"]["cuda"]) == (["12.1"], "13.5")


@pytest.mark.parametrize("query", ["nvmlInitWithFlags", "nvmlDeviceGetCudaComputeCapability"])
def test_a_query_may_hang(cli, pretend, query):
    assert capabilities(cli("detect", "--json", env=pretend(GB10, GB10, STAND_IN_HANG=query))) == [
        "12.1",
        "12.1",
    ]


def test_the_driver_api_comes_second(cli, pretend):
    ran = cli(
        "detect", "--json", env=pretend(GB10, STAND_IN_FAIL="nvmlInitWithFlags", CUDA_VISIBLE_DEVICES="0")
    )
    assert ran.json["gpus"] == [{"name": "NVIDIA GB10", "compute_capability": "12.1", "source": "driver-api"}]


def test_nvidia_smi_comes_third(cli, pretend, tmp_path):
    row = "NVIDIA GeForce RTX 5090, 576.88, GPU-1, 00000000:01:00.0, [N/A]"
    script(
        tmp_path / "nvidia-smi", f"[ $# = 0 ] && echo '| CUDA Version: 12.9 |' || printf '%s\\r\\n' '{row}'"
    )
    ran = cli(
        "detect",
        "--json",
        env=pretend(STAND_IN_FAIL="nvmlInitWithFlags cuInit", PATH=path_with(tmp_path), driver=",0"),
    )
    assert (ran.json["gpus"][0]["source"], capabilities(ran)) == ("nvidia-smi", ["12.0"])
    assert ran.json["driver"] == {"version": "576.88", "cuda": "12.9"}


def test_a_library_that_does_not_match_the_kernel_module(cli, pretend):
    ran = cli(
        "detect", "--json", env=pretend(GB10, STAND_IN_FAIL="nvmlInitWithFlags cuInit", STAND_IN_ERROR=18)
    )
    assert "reboot" in ran.finding("driver-library-mismatch")["fix"]


@pytest.mark.parametrize(
    ("variable", "order", "visible"),
    [
        ("0", None, ["12.0"]),
        ("0", "PCI_BUS_ID", ["8.6"]),
        ("1, 0", "PCI_BUS_ID", ["12.0", "8.6"]),
        ("1,7,0", "PCI_BUS_ID", ["12.0"]),
        ("0,-1,1", "PCI_BUS_ID", ["8.6"]),
        ("GPU-01", None, ["8.6"]),
        ("GPU-0", None, []),
        ("MIG-02000000-0000-0000-0000-000000000000", None, ["12.0"]),
        ("MIG-GPU-01000000-0000-0000-0000-000000000000/1/0", None, ["8.6"]),
        ("MIG-ff", None, []),
        ("", None, []),
        ("-1", None, []),
        ("NoDevFiles", None, []),
    ],
)
def test_cuda_visible_devices(cli, pretend, variable, order, visible):
    environment = pretend(RTX_3090, RTX_5060_TI, CUDA_VISIBLE_DEVICES=variable, CUDA_DEVICE_ORDER=order)
    ran = cli("detect", "--json", env=environment)
    assert capabilities(ran) == visible
    assert sorted(visible + capabilities(ran, "hidden_gpus")) == ["12.0", "8.6"]
    assert ("gpu-hidden" in ran.codes()) == (len(visible) < 2)


def test_cudas_order_is_asked_for_and_only_then_guessed(cli, pretend):
    environment = pretend(RTX_5060_TI, RTX_3090, CUDA_VISIBLE_DEVICES="0")
    assert capabilities(cli("detect", "--json", env=environment)) == ["8.6"]
    guessed = cli("detect", "--json", env=environment | {"STAND_IN_FAIL": "cuInit"})
    assert (capabilities(guessed), "gpu-order-guessed" in guessed.codes("warning")) == (["12.0"], True)


def write_files(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(content)
    return root


def pci_device(address, vendor, device, kind):
    values = {"vendor": vendor, "device": device, "class": kind}
    return {f"sys/bus/pci/devices/{address}/{name}": f"{value}\n" for name, value in values.items()}


def test_the_bus_shows_a_gpu_with_no_driver(tmp_path, monkeypatch):
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    files = pci_device("0000:01:00.0", "0x10de", "0x2b85", "0x030000")
    files |= pci_device("0000:01:00.1", "0x10de", "0x22e8", "0x040300")
    files |= pci_device("0000:02:00.0", "0x1002", "0x2b85", "0x030000")
    root = write_files(tmp_path, files)
    host = probe_host([lambda: Sighting(problem="NVML: not found"), lambda: bus.look(root)])
    assert [(str(gpu.capability), gpu.source) for gpu in host.gpus] == [("12.0", "pci")]
    assert (host.driver, [finding.code for finding in host.findings]) == (None, ["driver-not-working"])


@pytest.mark.parametrize(
    ("module", "code"),
    [
        ("x86_64 Kernel Module", "driver-needs-open-modules"),
        ("Open Kernel Module for x86_64", "driver-not-working"),
    ],
)
def test_blackwell_needs_the_open_modules(tmp_path, module, code):
    files = pci_device("0000:01:00.0", "0x10de", "0x2b85", "0x030000")
    files["proc/driver/nvidia/version"] = f"NVRM version: NVIDIA UNIX {module}  570.86.16  Fri Jan 24 2025\n"
    root = write_files(tmp_path, files)
    seen = bus.look(root)
    assert seen.driver.version == "570.86.16"
    assert [finding.code for finding in driver_findings(seen.gpus, [], bus.kernel_module_banner(root))] == [
        code
    ]


def test_a_jetson_is_known_by_its_device_tree(tmp_path):
    root = write_files(tmp_path, {"proc/device-tree/compatible": "nvidia,p4071\0nvidia,tegra264\0"})
    assert [(gpu.name, str(gpu.capability)) for gpu in bus.look(root).gpus] == [("Jetson Thor", "11.0")]
