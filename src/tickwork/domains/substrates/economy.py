"""Money in a world. The named accounts come first, and one for each agent may follow."""

from collections.abc import Iterator, Sequence
from typing import Any, ClassVar, Self

import numpy as np

from tickwork.core import limits
from tickwork.core.forms import flag, number
from tickwork.core.migration.migration import Migration
from tickwork.core.notation.symbols import Scope
from tickwork.core.notation.syntax import Form, Node
from tickwork.core.state import Snapshot, require, require_within
from tickwork.domains.access import Access, Refused
from tickwork.domains.batches import NOBODY
from tickwork.domains.economy import JOURNAL_LENGTH, Economy, Listener
from tickwork.domains.ledger import Outcome
from tickwork.domains.substrates.domain import Domain
from tickwork.domains.substrates.merging_money import merge_economy, reschedule
from tickwork.domains.substrates.names import flattened
from tickwork.domains.substrates.picture import MOST_NODES, MOST_ROWS, picture
from tickwork.domains.substrates.reach import ReachSubstrate
from tickwork.domains.substrates.verbs import checking, each_row
from tickwork.flow import UNGATED, FlowGraph
from tickwork.flow.columns import distinct

_FLOW_OPTIONS = ("amount", "every", "from", "gate", "when")


class EconomySubstrate(Domain[Economy]):
    sorts = ("gate",)
    predicates: ClassVar = {
        "funded": "account",
        "overdrawn": "account",
        "balanced": "account place",
        "solvent": "agent",
        "pays": "flow account",
        "paid": "flow",
        "bounced": "flow",
        "diverted": "flow",
        "touches": "agent account",
        "audits": "agent account",
        "sees-flow": "agent flow",
        "sees-loss": "agent account",
    }
    crowd_predicate = "touches"

    def declare(self) -> None:
        super().declare()
        self.state = Economy()
        self.state.seed = self.stage.seed
        self.stage.vocabulary.add_word("outside", "account")
        self.names.declare("account", "account")
        self.names.declare("flow", "flow")
        self._named = self.names.count("account")
        self._personal = any(self.stage.each("accounts"))
        self._reach = self.stage.find(ReachSubstrate)
        self._declare_verbs()
        self.measure("balance", "account", self.state.balance, least=1)
        self.measure("stolen", "", lambda: self.state.stolen)
        self.measure("shortfalls", "", lambda: self.state.shortfalls)
        self.stage.tallies["payment"] = lambda: self.state.entry_count

    def _declare_verbs(self) -> None:
        to_account = checking(lambda who, account, *_: self._require_access(who, account))
        to_flow = checking(
            lambda who, flow, *_: self._require_access(who, self.state.source_of(flow))
        )
        self.verb("pay", "account account amount", self._pay, self.state.refusals)
        sorts = "agent account account amount period"
        self.verb("inject", sorts, each_row(self._inject), to_account, defaults=[0])
        self.verb("redirect", "agent flow account", each_row(self._redirect), to_flow)
        self.verb("stop-flow", "agent flow", lambda _, flows: self.state.cancel(flows), to_flow)
        self.verb("audit", "agent account", each_row(self._audit), to_account)

    def _pay(self, sources: Any, targets: Any, amounts: Any) -> None:
        self.state.pay(sources, targets, amounts, self._listener())

    def _inject(self, agent: int, source: int, target: int, amount: int, every: int) -> None:
        self.state.inject(self._access(agent), source, target, amount, every)

    def _redirect(self, agent: int, flow: int, target: int) -> None:
        self.state.redirect(self._access(agent), flow, target)

    def _audit(self, agent: int, account: int) -> None:
        self.state.graph.subscribe(account, agent)

    def _access(self, agent: int) -> Access:
        """An agent starts from the accounts that it owns, and those on devices that it reaches."""
        roots = [self._named + agent] if self._personal else []
        roots += [account for account, owner in self._owners if owner == agent]
        if not self._reach:
            return Access(roots)
        network = self._reach.state
        roots += [account for account, host in self._hosts.items() if network.reaches(agent, host)]
        return Access(roots, network.access(agent).keys)

    def _require_access(self, agent: int, account: int) -> None:
        try:
            self.state.require_access(self._access(agent), account)
        except Refused:
            if self._reach and account in self._hosts:
                self._reach.state.require_reach(agent, self._hosts[account])
            raise

    def sort_at(self, node: Node, sort: str, scope: Scope) -> str:
        if sort != "account" or node.word() in self.stage.vocabulary.sorts["account"]:
            return sort
        named = self.stage.vocabulary.find(node.word(), "agent") is not None
        if not (named or node.is_word("self") or scope.get(node.word()) == "agent"):
            return sort
        if not self._personal:
            raise node.mistake(f"{node} is an agent, and agents have no (accounts …) in this world")
        return "agent"

    def indices(self, sort: str, written: str, atoms: Any) -> Any:
        found = self.names.indices(written, atoms)
        return found if sort == written else np.where(found == NOBODY, NOBODY, self._named + found)

    def read(self, node: Node, sort: str) -> int:
        written = self.sort_at(node, sort, {})
        return self.names.read(node, written) + (self._named if written != sort else 0)

    def name(self, sort: str, index: int) -> str:
        if sort == "account" and index >= self._named:
            return self.names.name("agent", index - self._named)
        return self.names.name(sort, index)

    def build(self) -> None:
        self._owners: list[tuple[int, int]] = []
        self._hosts: dict[int, int] = {}
        self._offices: dict[int, int] = {}
        self._upstream: dict[frozenset[int], tuple[Any, Any]] = {}
        self._funded_at = np.ones(self._named, np.int64)
        self._opening = np.zeros((2, self._wanted()), np.int64)
        self.read_only("economy", self._read_rules)
        self.read_each("account", self._read_account)
        self.read_each("accounts", self._read_accounts)
        self.state.open_accounts(self._wanted() - 1, *self._opening[:, 1:])
        self.read_each("flow", self._read_flow)
        self.read_each("flows", self._read_flows)

    def welcome(self) -> None:
        if self._wanted() > self.state.accounts.count:
            self.state.open_accounts(self._wanted() - self.state.accounts.count)

    def _wanted(self) -> int:
        return self._named + (self.names.agents_born if self._personal else 0)

    def _read_rules(self, form: Form) -> None:
        _, options = form.parts(0, "shortfall", "journal")
        if "shortfall" in options:
            self.state.pays_in_part = options["shortfall"].lookup("rule", {"bounce": 0, "part": 1})
        self.state.journal_length = number(options, "journal", JOURNAL_LENGTH, 1, 2**31 - 1)

    def _read_account(self, form: Form) -> None:
        (name,), options = form.parts(1, "balance", "overdraft", "funded-at", "owner", "on", "at")
        account = self.read(name, "account")
        self._endow(account, options)
        self._funded_at[account] = number(options, "funded-at", 1, 0, limits.AMOUNT)
        owners = self.names.read_all(options.get("owner"), "agent")
        self._owners += [(account, who) for who in owners]
        if "on" in options:
            self._hosts[account] = self.read(options["on"], "device")
        if "at" in options:
            self._offices[account] = self.read(options["at"], "place")

    def _read_accounts(self, form: Form) -> None:
        (who,), options = form.parts(1, "balance", "overdraft")
        self._endow(self._named + distinct(self.names.read_agents(who)), options)

    def _endow(self, accounts: Any, options: dict[str, Node]) -> None:
        balances, overdrafts = self._opening
        overdrafts[accounts] = number(options, "overdraft", 0, 0, limits.AMOUNT)
        balance = number(options, "balance", 0, 0, limits.AMOUNT)
        others = int(balances.sum() - np.sum(balances[accounts]))
        if others + balance * np.size(accounts) > limits.AMOUNT:
            raise options["balance"].mistake(f"an economy holds {limits.AMOUNT:,} units at most")
        balances[accounts] = balance

    def _read_flow(self, form: Form) -> None:
        (_, source, target), options = form.parts(3, *_FLOW_OPTIONS)
        self._add_flows(form, self.read(source, "account"), self.read(target, "account"), options)

    def _read_flows(self, form: Form) -> None:
        ends, options = form.parts(2, *_FLOW_OPTIONS)
        source, target = map(self._read_end, ends)
        self._add_flows(form, source, target, options)

    def _read_end(self, node: Node) -> Any:
        if node.is_word(*self.stage.vocabulary.sorts["account"]) or not self._personal:
            return self.read(node, "account")
        return self._named + self.names.read_agents(node)

    def _add_flows(self, form: Form, source: Any, target: Any, options: dict[str, Node]) -> None:
        amount = form.required(options, "amount").integer(0, limits.AMOUNT)
        every = number(options, "every", 0, 1, limits.TICKS)
        first = number(options, "from", max(every, 1), 1, limits.TICKS)
        gate = self.read(options["gate"], "gate") if "gate" in options else None
        payments = self.state.add_flows(source, target, amount, every, first, gate)
        if not flag(options, "when", True):
            self.state.cancel(payments)

    def prepare(self) -> None:
        super().prepare()
        Economy.prepare()

    def advance(self) -> bool:
        earlier = self.state.entry_count
        self.state.advance(self.stage.tick, self._listener())
        reach_changed = self._reach is not None and self._reach.refreshed == self.stage.tick
        return self.state.entry_count > earlier or reach_changed

    def release(self) -> None:
        self.drop_taps_of_the_dead(self.state.graph)

    def _listener(self) -> Listener:
        return None if self.stage.events is None else self._tell_payments

    def _tell_payments(self, entries: Any) -> None:
        payers = np.maximum(entries["source"] - self._named, NOBODY)
        for row in self.watched(payers):
            entry = entries[row]
            source, target = (self.name("account", entry[end]) for end in ("source", "target"))
            flow = entry["payment"]
            term = self.name("flow", flow) if 0 <= flow < self.names.count("flow") else None
            self.stage.tell(
                "payment",
                payers[row],
                term,
                source=source,
                to=target,
                amount=int(entry["amount"]),
                outcome=Outcome(entry["outcome"]).name.lower(),
            )

    def facts(self) -> Iterator[Any]:
        accounts, literals = np.asarray(self.state.accounts.values), self.names.literals
        balances = accounts["balance"][1 : self._named]
        yield literals("funded", 1 + np.flatnonzero(balances >= self._funded_at[1:]))
        yield literals("overdrawn", 1 + np.flatnonzero(balances < 0))
        yield literals("solvent", np.flatnonzero(accounts["balance"][self._named :] > 0))
        for account, place in self._offices.items():
            if not accounts["lost"][account]:
                yield literals("balanced", account, place)
        flows = np.asarray(self.state.payments.values[: self.names.count("flow")])
        to_named = np.flatnonzero((flows["target"] < self._named) & ~flows["cancelled"])
        yield literals("pays", to_named, flows["target"][to_named])
        yield literals(
            "paid", np.flatnonzero((flows["outcome"] == Outcome.PAID) & ~flows["astray"])
        )
        yield literals("bounced", np.flatnonzero(flows["outcome"] > Outcome.PAID))
        yield literals("diverted", np.flatnonzero(flows["astray"]))
        for agent, reached in self._reach_by_agent():
            yield literals("touches", agent, reached[reached < self._named])
        for account, agent in self._audits():
            its_own = (flows["source"] == account) | (flows["target"] == account)
            yield literals("audits", agent, account)
            yield literals("sees-flow", agent, np.flatnonzero(its_own & ~flows["cancelled"]))
            if accounts["lost"][account]:
                yield literals("sees-loss", agent, account)

    def _audits(self) -> list[tuple[int, int]]:
        return [(a, who) for a in range(self._named) for who in self.state.graph.subscribers(a)]

    def _reach_by_agent(self) -> Iterator[tuple[int, Any]]:
        """For those who own a named account, or control a device."""
        actors = self._reach.actors() if self._reach and self._hosts else []
        for agent in sorted({*actors, *(owner for _, owner in self._owners)}):
            yield agent, self._access(agent).reach(self.state.graph)

    def crowd_facts(self) -> Sequence[Any]:
        """What agents touch from their own accounts. Those with the same keys share a search."""
        by_keys: dict[frozenset[int], list[int]] = {}
        if self._reach:
            for agent in distinct(self._reach.state.keys.columns()[0]).tolist():
                by_keys.setdefault(frozenset(self._reach.state.keys[agent]), []).append(agent)
        found = [np.array(self._touched_with(frozenset()))]
        for keys, holders in by_keys.items():
            agents, accounts = self._touched_with(keys)
            found.append(np.array([agents, accounts])[:, np.isin(agents, holders)])
        agents, accounts = np.concatenate(found, axis=1)
        is_left_out = ~np.isin(agents, [agent for agent, _ in self._reach_by_agent()])
        return agents[is_left_out], accounts[is_left_out]

    def _touched_with(self, keys: frozenset[int]) -> tuple[Any, Any]:
        """Agents, and the named accounts to which theirs lead. A run never changes the edges."""
        if keys not in self._upstream:
            edges, backward = np.asarray(self.state.graph.edges.values), FlowGraph()
            backward.connect_all(edges["target"], edges["source"], gate=edges["gate"])
            named = list(range(self._named))
            sources = (Access([account], keys).reach(backward) - self._named for account in named)
            accounts, agents = flattened(named, [each[each >= 0] for each in sources])
            self._upstream[keys] = agents, accounts
        return self._upstream[keys]

    def carried(self, saved: Snapshot, migration: Migration, earlier: Self) -> Snapshot:
        return self.merged(saved, migration, earlier, merge_economy)

    def arrive(self, migration: Migration) -> None:
        self.touch()
        reschedule(Economy(), Economy(), self.state, np.zeros(0, np.int64))
        super().arrive(migration)

    def check(self, saved: Economy) -> None:
        require(self._named <= saved.accounts.count <= self._wanted(), "accounts")
        require(saved.payments.count >= self.names.count("flow"), "payments")
        require_within(saved.graph.edges.values["gate"], UNGATED, self.names.count("gate"), "gates")
        require_within(saved.graph.subscriptions()[1], 0, self.names.agents_born, "auditors")

    def view(self) -> dict[str, Any]:
        return picture(
            self.state.graph,
            lambda account: self.name("account", account),
            self.state.accounts.values["balance"][:MOST_NODES].tolist(),
            "balance",
            gate=lambda gate: self.name("gate", gate),
            taps=((account, self.name("agent", who)) for account, who in self._audits()),
            transit=self._coming(),
            reach=((self.name("agent", who), nodes) for who, nodes in self._reach_by_agent()),
        )

    def _coming(self) -> Iterator[tuple[int, int, str, int]]:
        for tick, run in self.state.schedule:
            queued = self.state.queue.values[run.start : run.stop][:MOST_ROWS]
            rows = self.state.payments.values[queued]
            rows = rows[~rows["cancelled"]]
            for source, target, amount in rows[["source", "target", "amount"]].tolist():
                yield source, target, str(amount), tick
