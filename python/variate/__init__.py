"""Probability distributions on a static-graph engine, with Paddle's interface: `import variate as paddle`."""

import numpy as _np

from variate import _mode
from variate import autograd as autograd
from variate import base as base
from variate import distribution as distribution
from variate import linalg as linalg
from variate import nn as nn
from variate import optimizer as optimizer
from variate import static as static
from variate._core import CPUPlace as CPUPlace
from variate._core import CUDAPlace as CUDAPlace
from variate._core import Error as Error
from variate._core import Generator as Generator
from variate._core import Unavailable as Unavailable
from variate._core import __version__ as __version__
from variate._creation import *
from variate._fitting import *
from variate._functions import *
from variate._mode import *
from variate._parameter import ParamAttr as ParamAttr
from variate._parameter import create_parameter as create_parameter
from variate._random import *
from variate._states import *
from variate._tensor import Tensor as Tensor
from variate.autograd import *
from variate.ops import *

float32 = _np.dtype("float32")
float64 = _np.dtype("float64")
int32 = _np.dtype("int32")
int64 = _np.dtype("int64")
bool = _np.dtype("bool")
finfo = _np.finfo
iinfo = _np.iinfo
pi, e, inf, nan, newaxis = _np.pi, _np.e, _np.inf, _np.nan, None
fluid = framework = base
device = _mode
