"""On a real GPU if VARIATE_TEST_DEVICE is cuda, and otherwise through the stand-in of tests/cuda."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import variate as paddle


class Foreign:
    """Another library's array, known only through DLPack."""

    def __init__(self, array: Any) -> None:
        self.array = array

    def __dlpack__(self, **options: Any) -> Any:
        return self.array.__dlpack__(**options | {"stream": 1})

    def __dlpack_device__(self) -> tuple[int, int]:
        return self.array.__dlpack_device__()


def test_arrays_stay_on_a_gpu(program: paddle.static.Program, build: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("VARIATE_CUDA_CACHE", "")
    if os.environ.get("VARIATE_TEST_DEVICE") != "cuda":
        for library in ("VARIATE_CUDA_DRIVER", "VARIATE_NVRTC", "VARIATE_CUBLAS"):
            monkeypatch.setenv(library, str(build / "tests/cuda/libcuda_stand_in.so"))
    doubled = 2 * paddle.static.data("x", [-1, 3], "float64")
    executor = paddle.static.Executor(paddle.CUDAPlace(0))
    values = np.arange(3000.0).reshape(-1, 3)

    (once,) = executor.run(program, {"x": paddle.static.DeviceArray(values)}, [doubled], on_device=True)
    assert (once.shape, once.dtype, once.__dlpack_device__()) == ([1000, 3], np.float64, (2, 0))
    np.testing.assert_array_equal(once.numpy(), 2 * values)
    np.testing.assert_array_equal(executor.run(program, {"x": Foreign(once)}, [doubled])[0], 4 * values)
    with pytest.raises(paddle.Error, match="feed 'x' is on GPU 0, but the Executor runs on the CPU"):
        paddle.static.Executor().run(program, {"x": Foreign(once)}, [doubled])
