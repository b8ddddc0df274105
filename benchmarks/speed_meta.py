"""`meta` against RoBMA, bayesmeta, metafor and lme4. Every time includes reading the file."""

import shlex
from functools import partial

import numpy as np
import pandas as pd

import replicast
from benchmarks.timing import DATA, REPLICAST, best_time, report, run_process, run_r

LABS = DATA / "labs"
PRIORS = {"mean": "normal(0, 10)", "tau": "half-normal(10)"}
BAYESMETA = """d <- read.csv(path); bayesmeta(d$yi, sqrt(d$vi), mu.prior.mean = 0, mu.prior.sd = 10,
    tau.prior = function(t) dhalfnormal(t, 10), interval.type = "central")"""
SELMODEL = """d <- read.csv(path)
    selmodel(rma(yi, vi, data = d, method = "ML"), type = "stepfun", steps = c({steps}))"""
LME4 = """d <- {reader}(path); d$z <- c(scale(d$cloze))
    for (lab in split(d, d$lab)) vcov(lmer({outcome} ~ z + (1|subject) + (z||item), lab))"""
THREE_LEVEL = """d <- read.csv(path)
    clubSandwich::conf_int(rma.mv(yi, vi, random = ~ 1 | article / id, data = d, sparse = TRUE),
        vcov = "CR2")"""
ROBMA = """d <- subset(read.csv(commandArgs(TRUE)[1]), literature == "Rabelo")
    suppressMessages(library(RoBMA))
    time <- system.time(RoBMA(y = d$estimate, se = d$se, algorithm = "ss", seed = 1))
    cat(jsonlite::toJSON(list(seconds = time[["elapsed"]]), auto_unbox = TRUE))"""


def r_script(package: str, path: object, code: str) -> str:
    return f"""options(warn = -1); suppressMessages(library({package})); path <- "{path}"
        work <- function() invisible(suppressMessages({{ {code} }}))\n"""


def compare(
    work: str, package: str, code: str, file: str, *, repeats: int, command: bool, **options
) -> None:
    path = (LABS if (LABS / file).exists() else DATA / "meta") / file
    script = r_script(package, path, code)
    timed = f"""work(); times <- replicate({repeats}, system.time(work())[["elapsed"]])
        cat(jsonlite::toJSON(list(seconds = min(times)), auto_unbox = TRUE))"""
    peer = run_r(package, script + timed)
    call = partial(replicast.meta, path, **options)
    report(work, best_time(call), package, peer and peer["seconds"])
    if command:
        words = shlex.split(call().command)[1:]
        ours = min(run_process(REPLICAST, *words)[0] for _ in range(3))
        theirs = peer and run_process("Rscript", "-e", script + "work()")[0]
        report("  the same as a command", ours, "Rscript", theirs)


def main() -> None:
    kvarven = DATA / "meta/kvarven.csv"

    def rabelo() -> object:
        return replicast.meta(
            pd.read_csv(kvarven).query("literature == 'Rabelo'")[["estimate", "se"]]
        )

    peer = run_r("RoBMA", ROBMA, kvarven)
    report("The default analysis, 25 studies", best_time(rabelo), "RoBMA", peer and peer["seconds"])
    work = "The default analysis, 1,653 effects in 126 papers"
    compare(work, "metafor", THREE_LEVEL, "mccurdy2020.csv", repeats=1, command=False)
    for name in ("eight_schools", "bcg"):
        work, file = f"Bayesian pool, {name}", f"meta_{name}.csv"
        compare(
            work,
            "bayesmeta",
            BAYESMETA,
            file,
            repeats=1,
            command=name == "bcg",
            prior=PRIORS,
            complete=True,
        )
    for name, steps in (
        ("baskerville2012", [0.025]),
        ("hackshaw1998", [0.025]),
        ("hackshaw1998", [0.025, 0.1, 0.5]),
    ):
        code = SELMODEL.format(steps=", ".join(map(str, steps)))
        work, file = f"Pool and selection model at {steps}, {name}", f"meta_{name}.csv"
        compare(
            work,
            "metafor",
            code,
            file,
            repeats=5,
            command=len(steps) > 1,
            steps=steps,
            complete=True,
        )
    for file, reader, outcome in (
        ("public_article_data.txt", "read.delim", "base100"),
        ("nine_labs.csv", "read.csv", "y"),
        ("nine_labs.csv", "read.csv", "y_interior"),
    ):
        code = LME4.format(reader=reader, outcome=outcome)
        formula = f"{outcome} ~ scale(cloze) + (1|subject) + (scale(cloze)||item)"
        work, command = f"Nine labs' trials, {outcome}", outcome == "base100"
        compare(work, "lme4", code, file, repeats=3, command=command, formula=formula)
    many = partial(
        replicast.meta,
        LABS / "many_labs_2.csv",
        column="estimate=yi_d",
        by="analysis",
        complete=True,
    )
    report("Many Labs 2, 25 pools", best_time(many))
    rng = np.random.default_rng(0)
    for count in (500, 5000, 50_000):
        se = rng.uniform(0.1, 0.3, count)
        studies = {"estimate": rng.normal(0.2, np.hypot(se, 0.1)), "se": se}
        report(
            f"The default analysis, {count:,} studies",
            best_time(partial(replicast.meta, studies), 2),
        )
    effects = rng.uniform(0, 1, 1_000_000)
    report("1,000,000 designs", best_time(partial(replicast.design, effects, se=0.2)))
    command = (REPLICAST, "design", "--effect", 0.11, "--se", 0.072)
    report("One design as a command", min(run_process(*command)[0] for _ in range(3)))
