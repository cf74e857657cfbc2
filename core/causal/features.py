"""What a model sees of a graph, and which part of that the domain causes."""

from dataclasses import dataclass

import networkx as nx

from .graph import Graph


@dataclass(frozen=True)
class Features:
    # This holds each node that the model sees, and the strength with which it enters the input.
    gains: dict[str, float]
    of_domain: list[str]  # The domain causes these features, other than through the label.
    of_label: list[str]  # Every feature that the domain does not cause counts as the label's.
    augmented: list[str]  # These features are marked as augmented, or are part of an input that is.
    bundles: list[str]  # A bundle is an input that is only its parents side by side.


def features(graph: Graph) -> Features:
    """Works out which nodes the model sees, and sorts them by their cause.

    An input is its parents side by side, as x = [h_d, h_y]. Without one, the model sees every feature.

    An input fed directly by a domain, label or confounder has no parts to tell apart. It is a
    variable like any other, and the model sees it whole.
    """
    dag = graph.digraph()
    role = {node.name: node.role for node in graph.nodes}
    inputs = [name for name in graph.with_role("input") if dag.degree(name)]
    bundles = [
        name
        for name in inputs
        if dag.in_degree(name) and all(role[one] in ("feature", "other", "input") for one in dag.pred[name])
    ]

    whole = [name for name in inputs if name not in bundles] if inputs else graph.with_role("feature")
    found = dict.fromkeys(whole, 1.0)
    for edge in graph.edges:
        if edge.target in bundles and edge.source not in bundles and edge.strength:
            found.setdefault(edge.source, edge.strength)
    gains = {name: found[name] for name in graph.names if name in found}

    flows = graph.influences(intervened=False)
    flows.remove_nodes_from(graph.with_role("label"))
    caused = {one for domain in graph.with_role("domain") for one in nx.descendants(flows, domain)}

    packing = nx.DiGraph([edge.ends for edge in graph.edges if edge.target in bundles])
    marked = {node.name for node in graph.nodes if node.treatment == "augmented"}
    marked |= {part for name in marked.intersection(bundles) for part in nx.ancestors(packing, name)}
    return Features(
        gains=gains,
        of_domain=[name for name in gains if name in caused],
        of_label=[name for name in gains if name not in caused],
        augmented=[name for name in gains if name in marked],
        bundles=bundles,
    )


def what_to_add(graph: Graph) -> list[str]:
    """Instructions for what the graph still needs before it has an answer. The list may be empty."""
    if not graph.nodes:
        return ["Add a first node, or open an example."]
    seen = features(graph)
    steps = []
    if not graph.with_role("domain"):
        steps.append("Give a node the role “site”: where the data comes from, such as the hospital.")
    if not graph.with_role("label"):
        steps.append("Give a node the role “class”: what the model should predict, such as the diagnosis.")
    if not seen.gains and seen.bundles:
        steps.append(
            "Give an arrow into the input a strength other than 0, so that the model sees something."
        )
    elif not seen.gains:
        steps.append("Give a node the role “feature”: something that the model can see, such as a colour.")
    for name in seen.bundles:
        if graph.node(name).intervened:
            steps.append(
                f"Move the intervention from the input {name} to a feature: it wipes out all of them."
            )
    return steps
