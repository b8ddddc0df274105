from .catalog import Catalogue as Catalogue, datasets as datasets
from .core.account import Account as Account
from .core.estimates import Estimate as Estimate, Estimates as Estimates
from .errors import (
    ConvergenceError as ConvergenceError,
    InputError as InputError,
    ReplicastError as ReplicastError,
)
from .experiments.ab import AbResult as AbResult, ab as ab
from .literature.audit import Audit as Audit, audit as audit
from .literature.simulate import (
    Scenarios as Scenarios,
    SimulatedLiterature as SimulatedLiterature,
    ToyWorld as ToyWorld,
    simulate as simulate,
)
from .papers.extract import Extraction as Extraction, extract as extract
from .papers.pubmed import Download as Download, pubmed as pubmed
from .papers.replications import Replication as Replication
from .papers.review import Review as Review, review as review
from .papers.reviewed import Claim as Claim, Mismatch as Mismatch, ReviewedPaper as ReviewedPaper
from .pooling.design import DesignResult as DesignResult, design as design
from .pooling.meta import MetaResult as MetaResult, meta as meta
from .render.plot import plot as plot
from .render.result import Result as Result
from .replication.check import Check as Check, check as check
from .replication.compare import Comparison as Comparison, compare as compare
from .replication.fit import PairFit as PairFit, fit as fit
from .replication.forecast import Forecast as Forecast, forecast as forecast
from .replication.plan import Plan as Plan, Ranking as Ranking, plan as plan
from .replication.track_record import TrackRecord as TrackRecord, track_record as track_record
from .web.serve import serve as serve

__version__: str
__all__: list[str]
