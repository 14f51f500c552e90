"""A plan's graph as plain values, to compare the forms of one plan."""

from collections import Counter

from hive_kernel.planner.stages.operators import walk


def graph_of(plan):
    """Operators are told by the names on the way to them, since only some forms give ids."""
    places = {}
    for vertex in (vertex for stage in plan.stages for vertex in stage.vertices):
        places |= dict.fromkeys(vertex.roots, (vertex.name or vertex.kind.name,))
        for operator in walk(vertex.roots):
            places[operator] += (operator.name,)
            places |= {child: places[operator] for child in operator.children if child not in places}
    return {stage.name: _stage(stage, places) for stage in plan.stages}


def _stage(stage, places):
    operators = list(stage.operators())
    return {
        "kind": stage.kind,
        "after": sorted(each.name for each in stage.depends_on),
        "alternatives": sorted(each.name for each in stage.consists_of),
        "vertices": {each.name: (each.kind, [member.name for member in each.members]) for each in stage.vertices},
        "operators": Counter(places[each] for each in operators),
        "strategies": Counter(each.strategy for each in operators if each.strategy),
        "edges": Counter((edge.kind, places[edge.sender], places[edge.receiver]) for edge in stage.edges),
        "reads": [[job.name for job in each.reads] for each in operators if each.reads],
    }
