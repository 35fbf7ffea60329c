"""A built kernel library, with every status turned into an exception."""

import ctypes
from pathlib import Path

from blackwell_build.kernel_families import FAMILIES
from blackwell_build.ops import abi


class KernelError(RuntimeError):
    def __init__(self, status: abi.Status, message: str, cuda_error: str | None) -> None:
        super().__init__(message)
        self.status = status
        self.cuda_error = cuda_error


class Library:
    def __init__(self, path: Path | str) -> None:
        self._dll = ctypes.CDLL(str(Path(path).absolute()))
        self._dll.bwk_last_error.restype = self._dll.bwk_last_cuda_error.restype = ctypes.c_char_p

    def call(self, name: str, *arguments: object) -> None:
        """Calls a function of the header that returns a status."""
        function = getattr(self._dll, name)
        if function.argtypes is None:
            function.argtypes = abi.PARAMETERS[name]
        if status := function(*arguments):
            cuda_error = self._dll.bwk_last_cuda_error().decode() or None
            raise KernelError(abi.Status(status), self._dll.bwk_last_error().decode(), cuda_error)

    def describe_device(self, ordinal: int) -> abi.Device:
        device = abi.Device()
        self.call("bwk_describe_device", ordinal, device)
        return device

    def describe_weights(self, family: str, path: abi.KernelPath, n: int, k: int) -> abi.Weights:
        weights = abi.Weights()
        self.call("bwk_weights_init", weights, FAMILIES[family].number, path, n, k)
        return weights

    def describe_blockscale_weights(
        self, path: abi.KernelPath, n: int, k: int, weight_type: abi.ElementType, groups: abi.Groups
    ) -> abi.Weights:
        weights = abi.Weights()
        self.call("bwk_blockscale_weights_init", weights, path, n, k, weight_type, groups)
        return weights

    def paths(self, family: str) -> list[abi.KernelPath]:
        """The paths in the code that the current GPU loaded, best first."""
        order = (abi.KernelPath.NATIVE, abi.KernelPath.HOPPER, abi.KernelPath.PORTABLE, abi.KernelPath.TWIN)
        return [path for path in order if self._has_path(family, path)]

    def instances(self, weights: abi.Weights) -> dict[int, abi.Instance]:
        count = self._dll.bwk_instance_count(ctypes.byref(weights))
        instances = {number: abi.Instance() for number in range(1, count + 1)}
        for number, instance in instances.items():
            self.call("bwk_describe_instance", weights, number, instance)
        return instances

    def plan(self, weights: abi.Weights, product: abi.Product) -> abi.Plan:
        plan = abi.Plan()
        self.call("bwk_plan_product", weights, product, plan)
        return plan

    def _has_path(self, family: str, path: abi.KernelPath) -> bool:
        try:
            self.describe_weights(family, path, n=1, k=128)
        except KernelError as error:
            # Every build of a family has the portable path, so its absence is a real failure.
            if error.status != abi.Status.UNSUPPORTED or path == abi.KernelPath.PORTABLE:
                raise
            return False
        return True
