import pytest

from blackwell_build.probe.gpus import SOURCES, nvml


def test_all_four_sources_agree():
    if not nvml.look().gpus:
        pytest.skip("needs an NVIDIA GPU")
    sightings = [look() for look in SOURCES]
    for sighting in sightings:
        print(sighting)
    through_driver, on_bus = sightings[:3], sightings[3]
    described = [sorted((gpu.bus, gpu.capability, gpu.uuid) for gpu in each.gpus) for each in through_driver]
    assert described == [described[0]] * 3
    assert len({each.driver.cuda for each in through_driver}) == 1
    # A container may be given only some of the GPUs on the bus.
    assert {gpu[:2] for gpu in described[0]} <= {(gpu.bus, gpu.capability) for gpu in on_bus.gpus}
