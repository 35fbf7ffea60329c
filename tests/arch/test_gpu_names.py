import pytest

from blackwell_build.arch import Capability
from blackwell_build.arch.gpu_names import capability_of
from blackwell_build.arch.pci import capability_of_device
from blackwell_build.findings import BadInput

NAMES = {
    "12.1": ["DGX Spark", "NVIDIA GB10", "gb10", "spark", "12.1", "sm_121", "121"],
    "12.0": [
        *(
            "RTX 5090",
            "5090",
            "rtx5090",
            "NVIDIA GeForce RTX 5090 D v2",
            "5060ti",
            "RTX-5070-Ti",
            " rtx  5080 ",
        ),
        *("NVIDIA GeForce RTX 5070 Ti Laptop GPU", "RTX PRO 6000", "RTX 6000 Pro", "RTX 6000D", "rtxpro6000"),
        *(
            "NVIDIA RTX PRO 6000 Blackwell Max-Q Workstation Edition",
            "RTX PRO 500 Blackwell Generation Laptop GPU",
        ),
    ],
    "11.0": ["Jetson AGX Thor", "NVIDIA Thor", "Jetson T5000"],
    "10.3": ["B300", "NVIDIA B300 SXM6 AC", "GB300"],
    "10.0": ["b200", "NVIDIA GB200", "HGX B200 168GB"],
    "9.0": ["NVIDIA H100 80GB HBM3", "h200", "NVIDIA GH200 480GB", "H20", "H100NVL"],
    "8.9": [
        "RTX 4090",
        "4070 Ti SUPER",
        "NVIDIA RTX 6000 Ada Generation",
        "RTX 4000 SFF Ada",
        "L40S",
        "NVIDIA L4",
    ],
    "8.7": ["Jetson Orin Nano", "Orin (nvgpu)"],
    "8.6": ["RTX 3090", "NVIDIA RTX A6000", "NVIDIA A10G", "A40", "RTX A1000 Laptop GPU", "RTX 2050"],
    "8.0": ["NVIDIA A100-SXM4-80GB", "A30", "A800 80GB PCIe"],
    "7.5": ["Tesla T4", "RTX 2080 Ti", "Quadro RTX 6000", "GTX 1660 SUPER"],
    "7.0": ["Tesla V100-SXM2-16GB"],
    "6.1": ["GTX 1080 Ti", "Tesla P40"],
}


@pytest.mark.parametrize(
    ("name", "capability"), [(name, key) for key, names in NAMES.items() for name in names]
)
def test_names_as_printed_or_said(name, capability):
    assert str(capability_of(name)) == capability


@pytest.mark.parametrize(
    ("name", "offered"),
    [
        ("RTX 6000", ["RTX PRO 6000 Blackwell", "RTX 6000 Ada", "Quadro RTX 6000"]),
        ("Blackwell", ["RTX 5090", "B200", "DGX Spark"]),
        ("RTX 5099", ["RTX 5090"]),
        ("DGX Sprak", ["DGX Spark"]),
        ("RTX 5090 and RTX 4090", ["once for each"]),
        ("Radeon Pro 5500", ["--gpu 12.0"]),
        ("Apple M4", ["--gpu 12.0"]),
        ("", ["--gpu 12.0"]),
    ],
)
def test_unclear_names_are_refused_with_choices(name, offered):
    with pytest.raises(BadInput) as refusal:
        capability_of(name)
    assert all(choice in refusal.value.finding.fix for choice in offered)


def test_pci_ids_follow_their_chip():
    by_id = {
        0x2B85: (12, 0),
        0x2D04: (12, 0),
        0x2E12: (12, 1),
        0x2901: (10, 0),
        0x3182: (10, 3),
        0x2330: (9, 0),
    }
    assert {device: capability_of_device(device) for device in by_id} == {
        k: Capability(*v) for k, v in by_id.items()
    }
    assert capability_of_device(0x4000) is None
