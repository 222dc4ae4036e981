"""Goes from an h5ad file to a table with a peer. Usage: time_effects.py PEER CELLS OUT

It prints what to add to the time of the whole process (less compiling, plus the groups that
scanpy's Wilcoxon left out), how much of that is writing the table, and the peak memory.
"""

import json
import resource
import sys
import time

import anndata as ad
import numba
import numpy as np
import pandas as pd
from scipy import sparse, special, stats

peer, path, out = sys.argv[1:]
WILCOXON_GROUPS = 7


def timed(work):
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def normalise(cells):
    if "log1p" not in cells.uns:
        sc.pp.normalize_total(cells, target_sum=10_000)
        sc.pp.log1p(cells)


def with_scanpy(cells, groups="all"):
    normalise(cells)
    options = {"method": "t-test"} if peer == "t-test" else {"method": "wilcoxon", "tie_correct": True}
    sc.tl.rank_genes_groups(cells, "condition", groups=groups, reference="ctrl", **options)
    return sc.get.rank_genes_groups_df(cells, None)


@numba.njit
def rank_gene(rows, values, group_of, sizes, totals, z, means):
    starts = np.zeros(len(sizes) + 2, np.int64)
    for at in range(len(rows)):
        starts[group_of[rows[at]] + 2] += 1
    starts = np.cumsum(starts)
    grouped = np.empty(len(rows))
    for at in range(len(rows)):
        slot = group_of[rows[at]] + 1
        grouped[starts[slot]] = values[at] / totals[rows[at]] * 10_000 if len(totals) else values[at]
        starts[slot] += 1
    control, control_ties = grouped[:0], 0.0
    for group in range(len(sizes)):
        own = grouped[starts[group] : starts[group + 1]]
        own.sort()
        wins, ties, total, first, below = 0.0, 0.0, 0.0, 0, 0
        while first < len(own):
            last = first + 1
            while last < len(own) and own[last] == own[first]:
                last += 1
            below += np.searchsorted(control[below:], own[first])
            equal = 0
            while below + equal < len(control) and control[below + equal] == own[first]:
                equal += 1
            count = last - first
            wins += count * (below + equal / 2)
            ties += count * (count * count + 3.0 * equal * (count + equal) - 1)
            total += count * (own[first] if len(totals) else np.expm1(own[first]))
            first = last
        means[group] = total / sizes[group]
        if group == 0:
            control, control_ties = own, ties
            continue
        n, m = float(sizes[group]), float(sizes[0])
        zeros = n - len(own) + m - len(control)
        wins += (m - len(control)) * (n + len(own)) / 2
        variance = n * m / 12 * (n + m + 1 - (ties + control_ties + zeros**3 - zeros) / ((n + m) * (n + m - 1)))
        if variance > 1e-6:
            z[group] = max(abs(wins - n * m / 2) - 0.5, 0) / np.sqrt(variance)


@numba.njit(parallel=True)
def rank_sums(pointers, rows, values, group_of, sizes, totals):
    """z and the linear mean, from CSC. Group 0 is the control. Only counts come with totals."""
    z = np.zeros((len(pointers) - 1, len(sizes)))
    means = np.zeros_like(z)
    for gene in numba.prange(len(pointers) - 1):
        start, end = pointers[gene], pointers[gene + 1]
        rank_gene(rows[start:end], values[start:end], group_of, sizes, totals, z[gene], means[gene])
    return z.T, means.T


def with_numba(cells, groups="all"):
    codes = cells.obs.condition.cat.codes.to_numpy(np.int32)
    totals = np.zeros(0) if "log1p" in cells.uns else np.asarray(cells.X.sum(1), float).ravel()
    X = cells.X.tocsc()
    z, means = rank_sums(X.indptr, X.indices, X.data, codes, np.bincount(codes), totals)
    p = special.erfc(z[1:] / np.sqrt(2))
    columns = {"log2FC": np.log2((means[1:] + 0.01) / (means[0] + 0.01)), "p": p, "q": stats.false_discovery_control(p, axis=1)}
    index = pd.MultiIndex.from_product([cells.obs.condition.cat.categories[1:], cells.var_names], names=["perturbation", "gene"])
    return pd.DataFrame({name: column.ravel() for name, column in columns.items()}, index=index).reset_index()


run = with_numba if peer == "numba" else with_scanpy
if peer != "numba":
    import scanpy as sc

    sc.settings.n_jobs = numba.get_num_threads()

cells = ad.read_h5ad(path)
tiny = ad.AnnData(
    sparse.random(40, 20, 0.5, cells.X.format, np.float32, 0),
    obs=pd.DataFrame({"condition": pd.Categorical.from_codes(np.arange(40) % 2, ["ctrl", "a"])}, index=list(map(str, range(40)))),
    uns=dict(cells.uns),
)
table, compiling = timed(lambda: run(tiny))
adjustment = -compiling
if peer == "numba":
    # A kernel that is quick but wrong would be no peer.
    dense = tiny.X.toarray().astype(float)
    dense = dense if "log1p" in tiny.uns else dense / dense.sum(1, keepdims=True)
    np.testing.assert_allclose(table.p, stats.mannwhitneyu(dense[1::2], dense[::2]).pvalue)

groups = list(cells.obs.condition.cat.categories[1:])
factor = 1
if peer == "wilcoxon":
    # One group against several separates what every run pays from what each group adds.
    normalise(cells)
    once = timed(lambda: run(cells, groups[:1]))[1]
    table, more = timed(lambda: run(cells, groups[1 : WILCOXON_GROUPS + 2]))
    adjustment += (more - once) / WILCOXON_GROUPS * (len(groups) - 1) - more
    factor = len(groups) / (WILCOXON_GROUPS + 1)
else:
    table = run(cells)
writing = timed(lambda: table.to_csv(out, index=False))[1]
result = {"adjustment": adjustment + writing * (factor - 1), "writing": writing * factor}
json.dump({**result, "megabytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6}, sys.stdout)
