"""Strong components of a graph of ranges, without the wait for SciPy to load."""


def strong_components(first: list[int], stop: list[int]) -> tuple[list[list[int]], list[int]]:
    """The strong components that hold a cycle, and each node's depth in the search.

    This is Gabow's path-based algorithm, with two structures that stand in for a list of arcs.
    """
    size = len(first)
    unseen = list(range(size + 1))  # Following these links leads to the next node not yet seen.
    earliest = [size] * (2 * size)  # A segment tree of the nodes' places on the stack.
    depth = [0] * size
    stack: list[int] = []
    roots: list[int] = []
    path: list[tuple[int, int]] = []
    groups: list[list[int]] = []
    while True:
        node, end = (first[path[-1][0]], stop[path[-1][0]]) if path else (0, size)
        while unseen[node] != node:
            unseen[node] = node = unseen[unseen[node]]
        if node < end:
            unseen[node], depth[node] = node + 1, len(path)
            place, cell = len(stack), node + size
            while cell and earliest[cell] == size:
                earliest[cell], cell = place, cell // 2
            path.append((node, place))
            roots.append(place)
            stack.append(node)
            continue
        if not path:
            return groups, depth
        node, place = path.pop()
        reached, low, high = size, first[node] + size, stop[node] + size
        while low < high:
            reached = min(reached, earliest[low], earliest[high - 1])
            low, high = (low + 1) // 2, high // 2
        while roots[-1] > reached:
            roots.pop()
        if roots[-1] == place:
            roots.pop()
            if reached < size:
                groups.append(stack[place:])
            while len(stack) > place:
                cell = stack.pop() + size
                while cell and earliest[cell] == len(stack):
                    earliest[cell], cell = size, cell // 2
