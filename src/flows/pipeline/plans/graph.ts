import { scopesOverlap } from '../../../contract/scope.ts';

interface GraphNode {
  taskId: string;
  /** A task that is not in the graph counts as done. */
  dependsOn: string[];
}

interface ScopedNode extends GraphNode {
  projectId: string;
  /** Empty for every file. */
  scope: string[];
  /** What the scope is relative to, from the root of the work tree: empty, or ending in a slash. */
  folder?: string;
}

/** Sorts tasks into waves, each of which depends only on earlier ones. Tasks in or behind a cycle are in no wave. */
export function wavesOf(nodes: GraphNode[]): { waves: string[][]; cycle: string[] | null } {
  const known = new Set(nodes.map(({ taskId }) => taskId));
  const unmetOf = ({ dependsOn }: GraphNode) => new Set(dependsOn.filter((other) => known.has(other)));
  const unmet = new Map(nodes.map((node) => [node.taskId, unmetOf(node)]));
  const dependants = new Map(nodes.map(({ taskId }): [string, string[]] => [taskId, []]));
  for (const [name, others] of unmet) for (const other of others) dependants.get(other)?.push(name);

  const waves: string[][] = [];
  for (let wave = [...known].filter((name) => unmet.get(name)?.size === 0); wave.length > 0; ) {
    waves.push(wave);
    wave = wave.flatMap((name) => {
      unmet.delete(name);
      return (dependants.get(name) ?? []).filter((id) => unmet.get(id)?.delete(name) && unmet.get(id)?.size === 0);
    });
  }
  return { waves, cycle: cycleIn(unmet) };
}

export function describeCycle(cycle: string[]): string {
  return `These tasks wait for each other in a cycle: ${cycle.join(' -> ')}.`;
}

function cycleIn(unmet: Map<string, Set<string>>): string[] | null {
  // Each node that is left waits for another that is left, so following them must come back to one.
  const visited = new Set<string>();
  let [name] = unmet.keys();

  while (name !== undefined && !visited.has(name)) {
    visited.add(name);
    [name] = unmet.get(name) ?? [];
  }
  const trail = [...visited];
  return name === undefined ? null : [...trail.slice(trail.indexOf(name)), name];
}

/** The first pairs that may change the same file at the same time, since neither waits for the other. */
export function overlapsOf(tasks: ScopedNode[], most = 20): [string, string][] {
  const nodes = tasks.map(({ scope, folder = '', ...task }) => {
    return { ...task, scope: (scope.length > 0 ? scope : ['**']).map((entry) => folder + entry), outOfScope: [] };
  });
  const byName = new Map(nodes.map((node) => [node.taskId, node]));
  const reachedFrom = (start: GraphNode) => {
    const reached = new Set(start.dependsOn);
    for (const other of reached) for (const further of byName.get(other)?.dependsOn ?? []) reached.add(further);
    return reached;
  };
  const reach = new Map(nodes.map((node) => [node.taskId, reachedFrom(node)]));
  const waitsFor = ({ taskId }: GraphNode, name: string) => reach.get(taskId)?.has(name);

  const pairs: [string, string][] = [];
  for (const [index, one] of nodes.entries()) {
    for (const other of nodes.slice(0, index)) {
      if (one.projectId !== other.projectId || waitsFor(one, other.taskId) || waitsFor(other, one.taskId)) continue;
      if (scopesOverlap(one, other)) pairs.push([other.taskId, one.taskId]);
      if (pairs.length === most) return pairs;
    }
  }
  return pairs;
}
