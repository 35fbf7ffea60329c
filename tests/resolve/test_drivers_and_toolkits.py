import pytest

from support.model import codes, finding, gcc, host, listed, machine, plan, toolkit

RTX_5060_TI_ON_576 = host("12.0", driver="576.88", cuda="12.9")
TAKES_GCC_13 = {"gcc": range(14)}


def test_a_driver_of_an_older_major_version_is_an_error_beside_the_list():
    result = plan(on=machine("13.1", host=RTX_5060_TI_ON_576))
    assert (listed(result), codes(result, "error")) == ("120a-real", ["driver-older-than-runtime"])
    assert all(fact in result.findings[0].message for fact in ("13.1", "580", "576.88"))


def test_the_driver_version_alone_tells_the_major_version():
    assert codes(plan(on=machine("13.1", host=host("12.0", driver="576.88"))), "error") == [
        "driver-older-than-runtime"
    ]


def test_named_gpus_are_not_judged_by_this_machines_driver():
    assert codes(plan(on=machine("13.1", host=RTX_5060_TI_ON_576), gpu=["5090"])) == []


def test_an_installed_toolkit_that_suits_the_driver_is_used():
    result = plan(on=machine("13.1", "12.8", "12.9", host=RTX_5060_TI_ON_576))
    assert (result.toolkit.release, codes(result)) == ("12.9", ["toolkit-switched"])


@pytest.mark.parametrize("how", [{"may_switch": False}, {"ordered": True}])
def test_resolve_and_orders_never_switch_but_name_the_better_one(how):
    here = machine("13.1", "12.9", host=RTX_5060_TI_ON_576, toolkit_is_ordered=how.get("ordered", False))
    result = plan(on=here, may_switch=how.get("may_switch", True))
    assert result.toolkit.release == "13.1"
    assert "cuda-12.9" in finding(result, "driver-older-than-runtime").fix


def test_an_older_minor_version_matters_only_for_jit():
    old = host("12.0", driver="580.65", cuda="13.0")
    assert codes(plan(on=machine("13.1", host=old)), "info") == ["ptx-newer-than-driver"]
    assert codes(plan(on=machine("13.1", host=old), fallback="family"), "warning") == [
        "ptx-newer-than-driver"
    ]
    on_jit = machine("12.4", host=host("12.0", driver="535.1", cuda="12.2"))
    assert codes(plan(on=on_jit, allow_jit=True), "error") == ["ptx-newer-than-driver"]


def test_a_fleet_is_judged_by_its_oldest_driver():
    fleet = (
        host("12.0", driver="590.1", cuda="13.1"),
        host("9.0", driver="570.1", cuda="12.8", label="old.json"),
    )
    result = plan(hosts=fleet)
    assert listed(result) == "90a-real;120a-real"
    assert "old.json" in finding(result, "driver-older-than-runtime").message


def test_compression_needs_driver_550():
    assert "driver-too-old-for-compression" in codes(
        plan(on=machine("12.9", host=host("9.0", driver="535.1")))
    )


def test_the_default_toolkit_stays_while_it_serves():
    assert plan("120", machine("12.8", "13.5")).toolkit.release == "12.8"


def test_an_old_nvcc_first_on_path():
    result = plan("120", machine("12.4", "13.0"))
    assert (result.toolkit.release, codes(result, "warning")) == ("13.0", ["old-nvcc-shadows-new"])
    refused = plan("120", machine("12.4", "13.0"), may_switch=False)
    assert codes(refused) == ["toolkit-too-old", "old-nvcc-shadows-new"]


def test_the_best_is_complete_and_sound_before_it_is_new():
    broken = toolkit("13.5", missing_parts=("nv/target",))
    here = machine("12.9", "13.2.78", broken, "13.0", has_default_toolkit=False)
    assert plan("120", here).toolkit.release == "13.0"
    assert plan("90", here).toolkit.release == "13.2"
    assert "toolkit-miscompiles" in codes(plan("120", "13.2.51"), "warning")


def test_pascal_beside_blackwell_takes_cuda_12():
    assert plan(on=machine("13.0", "12.4", "12.9", host=host("6.1", "12.0"))).toolkit.release == "12.9"


def test_no_toolkit():
    result = plan("120", machine())
    assert codes(result, "error") == ["nvcc-missing"]
    assert "pip install" in result.findings[0].fix


@pytest.mark.parametrize(
    ("fault", "code"),
    [
        ({"missing_parts": ("nv/target",)}, "toolkit-incomplete"),
        ({"mismatched_parts": ("nvidia-nvvm 13.5",)}, "toolkit-version-skew"),
        ({"glibc_clashes": ("rsqrt",)}, "glibc-header-clash"),
    ],
)
def test_a_toolkit_that_cannot_compile(fault, code):
    faulty = toolkit("13.0", **fault)
    assert codes(plan("12.0", machine(faulty, compiles=True, compiler=gcc(12))), "error") == [code]
    assert plan("12.0", machine(faulty, "12.9", compiles=True, compiler=gcc(12))).toolkit.release == "12.9"
    assert codes(plan("12.0", machine(faulty)), "warning") == [code]


def test_a_host_compiler_that_is_too_new_is_replaced_by_the_newest_that_fits():
    here = machine(
        toolkit(host_levels=TAKES_GCC_13),
        compiles=True,
        compiler=gcc(15),
        other_compilers=(gcc(12), gcc(13), gcc(14)),
    )
    result = plan("120a", here)
    assert (result.compiler, codes(result)) == (gcc(13), ["host-compiler-switched"])


def test_a_host_compiler_with_no_replacement():
    result = plan("120a", machine(toolkit(host_levels=TAKES_GCC_13), compiles=True, compiler=gcc(15)))
    assert "g++-13" in finding(result, "host-compiler-too-new").fix
    assert codes(plan("120a", machine("13.0", compiles=True)), "error") == ["host-compiler-missing"]
