"""Growing a draft in rounds, to collect a pool of the terms that are worth weighing."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from itertools import chain, zip_longest

import numpy as np

from bakeoff.srl.plus import layouts, tables
from bakeoff.srl.plus.averaging import Average
from bakeoff.srl.plus.draft import Draft, fit_draft, imitation
from bakeoff.srl.plus.pool import Pool, best_subset, best_subsets, gather
from bakeoff.srl.plus.problem import Problem
from bakeoff.srl.plus.products import Layout, Product, Variable
from bakeoff.srl.plus.quantities import Quantity
from bakeoff.srl.plus.scan import Job, Scanner, hidden_products
from bakeoff.srl.solver.families import Poisson

USUAL_BUDGET = 20  # a draft outgrows this too, so that there is something to choose from
FIRST_SIZE = 0.25  # as a share of the budget, as all the drafts' sizes are
LENIENCY = 4.0  # a draft keeps a term that falls this far short of its charge
OVERGROWN_LENIENCY = 10.0
CONTRAST_CHARGE = 2.0  # for each further coefficient that several classes give a term
MAX_CONTRASTS = 6  # that propose terms
MAX_MERGED = 200  # of their proposals
RUNNERS_UP = 25  # kept from each round
# On a wide table only the strongest are tried: main effects, in the first and in later rounds;
# columns in products; and columns in quantities and tables, fewer if there are few rows.
MAX_MAINS = 200
LATER_MAINS = 40
MAX_PARTNERS = 80
MAX_PAIRED = 14
ROWS_PER_PAIRED = 25
NEW_QUANTITIES = 3  # in a round
QUANTITY_EVIDENCE = 12.0  # the chi-square by which one must beat its cost and both its columns
MOST_TAUGHT = 100  # of the average's terms, that its imitation may use
SHARPNESS = 2.0  # the average has no noise, so its rows count for this much more

Charges = Callable[[Pool], np.ndarray]


class Growth:
    """One search's draft, and the terms that it met on the way. Making one runs three rounds."""

    def __init__(self, problem: Problem, max_terms: int) -> None:
        self.max_terms = max_terms
        self.problem = problem
        self.draft = fit_draft(problem, problem.vocabulary.always)
        mains = _mains(problem)
        self.mains = mains[:MAX_MAINS]
        self._strongest = list(dict.fromkeys(p.parts[0].variable for p in mains))[:MAX_PARTNERS]
        self._binned = {variable: variable.binned for variable in problem.vocabulary.variables}
        self._quantities: list[Quantity] = []
        self._lookups = tables.lookups(problem)
        self._standing = _monotone_pieces(problem)  # offered in every round
        self._records: list[Product] = []  # in the last round's best subsets
        self._proposals: list[Product] = []  # of the last round
        self._kept: list[Product] = []  # from all rounds
        self._merits: list[dict[Job, float]] = [{} for _ in range(MAX_CONTRASTS)]
        self._refit: Callable[[Problem, list[Product], Draft], Draft] = fit_draft
        self._charges: Charges = partial(_charges, LENIENCY)
        self._round(self._size(FIRST_SIZE), self.mains)
        self._add_sets_and_hidden_products()  # by now the strongest effects no longer blur them
        self.grow(0.6, 1.1)

    def final_pool(self) -> Pool:
        """All the terms that are worth weighing."""
        candidates = self._kept + self._proposals + self._standing + self.mains
        candidates += self._refit_tables()
        # A one-way curve may need the hinge on the other side of a knot.
        alone = [p.parts[0] for p in self.draft.products + self._proposals if len(p.parts) == 1]
        candidates += [self.problem.vocabulary.product((c.opposite,)) for c in alone if c.opposite]
        return gather(self.problem, self.draft, candidates)

    def grow(self, *shares: float) -> None:
        """Run a round for each size, until one changes nothing."""
        for share in shares:
            before = set(self.draft.products)
            self._round(self._size(share), self.mains[:LATER_MAINS])
            if before == set(self.draft.products):
                break

    def add_tables(self, share: float, rounds: int = 1) -> None:
        """Run rounds in which tables are offered too, until no new one is taken."""
        for _ in range(rounds):
            had = self._layouts()
            self._round(self._size(share), *self._offer_tables())
            if self._layouts() <= had:
                break

    def overgrow(self) -> None:
        """Go on to twice the budget and take doubtful terms too, so that the average has more."""
        self._kept += self.draft.products
        self._charges = partial(_charges, OVERGROWN_LENIENCY)
        self.grow(1.7, 2.2)
        self.add_tables(2.2)

    def imitate(self, average: Average, start: list[Product], prices: Charges) -> Pool:
        """Fit the draft to the average within the budget, and return a pool of its neighbours.

        The knots and tables that suit a long equation are not those that suit a short one.
        """
        pool = average.pool
        weight = self.draft.weight
        starts = map(pool.subset, (self.problem.vocabulary.always, start, self.draft.products))
        records = best_subsets(pool, prices(pool), range(self.max_terms + 1), starts)
        target = replace(self.draft, working=average.eta, weight=SHARPNESS * weight)
        best = [pool.products[at] for at in max(records.values()).subset]
        self.draft = imitation(self.problem, best, target)
        self._refit = imitation
        self._charges = lambda pool: SHARPNESS * prices(pool)
        self._standing += average.terms[:MOST_TAUGHT]
        self._kept = []
        for _ in range(2):
            self._round(self.max_terms, *self._offer_tables())
            self._round(self.max_terms, [])
        self.draft = replace(self.draft, weight=weight)
        return self.final_pool()

    def _size(self, share: float) -> int:
        """A draft's largest size, given as a share of the budget."""
        free = min(share * max(self.max_terms, USUAL_BUDGET), max(self.problem.n_rows // 3, 2))
        return len(self.problem.vocabulary.always) + round(free)

    def _round(
        self, size: int, candidates: list[Product], starts: Iterable[list[Product]] = ()
    ) -> None:
        """Scan for terms, and make the best subset of at most `size` terms the draft."""
        contrasts = self.draft.by_contrast()[:MAX_CONTRASTS]
        scanners = [Scanner(self.problem, contrast) for contrast in contrasts]
        self._adopt_quantities(scanners[0])
        in_use = [part.variable for product in self.draft.products for part in product.parts]
        partners = list(dict.fromkeys(self._strongest + in_use))
        scans = [
            scanner.neighbours(self._binned, partners, merits)
            for scanner, merits in zip(scanners, self._merits, strict=False)
        ]
        new = _merged(new for new, _ in scans)[:MAX_MERGED]
        self._proposals = new + _merged(variants for _, variants in scans)

        candidates = self._records + self._proposals + self._standing + candidates
        candidates += self._refit_tables()
        pool = gather(self.problem, self.draft, candidates)
        # Two straight lines may say nothing alone, and much together.
        always = self.problem.vocabulary.always
        lines = always + [p for p in pool.products if p.is_trend]
        subsets = [pool.subset(start) for start in (always, lines, self.draft.products, *starts)]
        charged = self._charges(pool)
        records = best_subsets(pool, charged, range(size + 1), subsets).values()
        best = max(records).subset
        if self._refit is imitation:
            best = best_subset(pool, charged, size, best)
        self.draft = self._refit(self.problem, [pool.products[at] for at in best], self.draft)
        in_records = dict.fromkeys(chain(*(record.subset for record in records)))
        self._records = [pool.products[at] for at in in_records if not pool.products[at].table]
        self._kept += self._records + new[:RUNNERS_UP]

    def _offer(self, products: list[Product]) -> None:
        """Put some terms in the next pool, and in the last."""
        self._records += products
        self._kept += products

    def _add_sets_and_hidden_products(self) -> None:
        problem = self.problem
        contrasts = self.draft.by_contrast()[:MAX_CONTRASTS]
        self._offer(_merged(hidden_products(problem, each, self._strongest) for each in contrasts))
        for variable in problem.vocabulary.variables:
            costs = variable.binned.costs.copy()
            for candidate in tables.ordered_sets(problem, contrasts[0], variable):
                costs[candidate.index] = candidate.cost
                self._offer([problem.vocabulary.product((candidate,))])
            self._binned[variable] = variable.binned._replace(costs=costs)

    def _paired(self) -> list[Variable]:
        """The columns of which quantities and tables are made: the draft's, then the strongest."""
        used = {at for product in self.draft.products for at in product.positions}
        variables = sorted(self._strongest, key=lambda variable: variable.positions[0] not in used)
        return variables[: min(MAX_PAIRED, 2 + self.problem.n_rows // ROWS_PER_PAIRED)]

    def _adopt_quantities(self, scanner: Scanner) -> None:
        """Make variables of the quantities that explain clearly more than their columns do."""
        vocabulary = self.problem.vocabulary
        offered = vocabulary.quantities.among(self._paired())
        offered = [quantity for quantity in offered if quantity not in self._quantities]
        if not offered:
            return
        inputs = list(dict.fromkeys(variable for each in offered for variable in each.inputs))
        merits = scanner.merits_alone([v.binned for v in inputs] + [q.rough for q in offered])
        of_inputs = dict(zip(inputs, merits[: len(inputs)].clip(0).tolist(), strict=True))
        hurdles = [q.cost + max(of_inputs[variable] for variable in q.inputs) for q in offered]
        margins = merits[len(inputs) :] - hurdles
        adopted: list[Quantity] = []
        for at in np.argsort(-margins, kind="stable")[: 10 * NEW_QUANTITIES]:
            if margins[at] < QUANTITY_EVIDENCE or len(adopted) == NEW_QUANTITIES:
                break
            if not any(map(offered[at].resembles, adopted)):
                adopted.append(offered[at])
        for variable in map(vocabulary.quantities.variable, adopted):
            self._binned[variable] = variable.binned
            self._offer(vocabulary.mains(variable))
        self._quantities += adopted

    def _layouts(self) -> set[Layout]:
        """Those of the draft's tables, without the lookups of factors."""
        return {p.table.layout for p in self.draft.products if p.table and not p.is_plain}

    def _refit_tables(self) -> list[Product]:
        """Refit the draft's tables in place. Return the lookups that it lacks, fitted beside it."""
        first = self.draft.by_contrast()[0]
        in_use = [product.table.layout for product in first.products if product.table]
        fitted = {
            each: tables.fit_table(self.problem, first, each, tables.beside(first, each.variables))
            for each in dict.fromkeys(in_use + self._lookups)
        }
        products = [fitted[p.table.layout] if p.table else p for p in first.products]
        self.draft = replace(self.draft, products=products)
        return [product for layout, product in fitted.items() if layout not in in_use]

    def _offer_tables(self) -> tuple[list[Product], list[list[Product]]]:
        """Fit new tables, both on top of the draft and in place of its terms of their columns.

        Also return the drafts in which they have taken that place, as starts for a search.
        """
        problem = self.problem
        first = self.draft.by_contrast()[0]
        offered = self.mains[:LATER_MAINS]
        starts = []
        for layout in layouts.propose(problem, first, self._paired()):
            others = tables.apart_from(problem, first, layout.variables)
            in_place = tables.fit_table(problem, first, layout, others)
            # The terms that it replaces have each been let off a part of their charge.
            credit = LENIENCY * (len(first.products) - len(others))
            in_place = replace(in_place, cost=in_place.cost - credit)
            on_top = tables.fit_table(
                problem, first, layout, tables.beside(first, layout.variables)
            )
            offered += [in_place, on_top]
            rest = [first.products[j] for j in others if not first.products[j].table]
            starts.append([*rest, in_place])
        return offered, starts


def _charges(leniency: float, pool: Pool) -> np.ndarray:
    """What each term must gain to be in the draft."""
    columns = np.array([len(product.positions) for product in pool.products])
    charges = (pool.costs + 2 * columns) * pool.inflation + pool.table_costs - leniency
    return charges + CONTRAST_CHARGE * (len(pool.scores) - 1)


def _mains(problem: Problem) -> list[Product]:
    """Every column's simplest terms, the strongest first."""
    vocabulary, family = problem.vocabulary, problem.family
    mains = [product for variable in vocabulary.variables for product in vocabulary.mains(variable)]
    if isinstance(family, Poisson):  # under a log link, a line into a long tail would explode
        mains = [p for p in mains if not (p.is_trend and p.parts[0].variable.has_long_tail)]
    matrix = problem.matrix(mains)
    scores = np.abs(np.atleast_2d(family.residual(family.average())) @ matrix.T).sum(axis=0)
    strength = scores / (matrix.std(axis=1) + 1e-100)
    return [mains[at] for at in np.argsort(-strength, kind="stable")]


def _monotone_pieces(problem: Problem) -> list[Product]:
    """The monotone columns' coarse curves. A scan's best piece may have the forbidden sign."""
    vocabulary = problem.vocabulary
    return [
        vocabulary.product((candidate,))
        for variable in vocabulary.variables
        if variable.source.name in vocabulary.constraints.monotone
        for candidate in variable.candidates[: variable.n_coarse]
        if candidate.kind != "main"
    ]


def _merged(lists: Iterable[list[Product]]) -> list[Product]:
    """The first of each list, then the second of each, and so on."""
    turns = chain.from_iterable(zip_longest(*lists))
    return list(dict.fromkeys(filter(None, turns)))
