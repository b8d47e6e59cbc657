from .network import NNet as NNet
from .network import nnet as nnet
from .random import RandomState as RandomState
from .summaries import Scaled as Scaled
from .summaries import embed as embed
from .summaries import mean as mean
from .summaries import scale as scale
from .summaries import sd as sd
