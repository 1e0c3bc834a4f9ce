import type { ScopePatterns } from '../../../contract/contract.ts';
import { scopesOverlap } from '../../../contract/scope-relations.ts';

export interface Node {
  name: string;
  /** Names outside the graph are taken as met. */
  dependsOn: string[];
}

/** The nodes in waves, each of which depends only on earlier ones. What is left over lies on or behind a cycle. */
export function wavesOf(nodes: Node[]): { waves: string[][]; cycle: string[] | null } {
  const known = new Set(nodes.map(({ name }) => name));
  const unmet = new Map(
    nodes.map(({ name, dependsOn }) => [name, new Set(dependsOn.filter((other) => known.has(other)))]),
  );
  const dependants = new Map(nodes.map(({ name }): [string, string[]] => [name, []]));
  for (const [name, others] of unmet) for (const other of others) dependants.get(other)?.push(name);

  const waves: string[][] = [];
  for (let wave = [...known].filter((name) => unmet.get(name)?.size === 0); wave.length > 0; ) {
    waves.push(wave);
    wave = wave.flatMap((name) => {
      unmet.delete(name);
      return (dependants.get(name) ?? []).filter(
        (other) => unmet.get(other)?.delete(name) && unmet.get(other)?.size === 0,
      );
    });
  }
  return { waves, cycle: cycleIn(unmet) };
}

function cycleIn(unmet: Map<string, Set<string>>): string[] | null {
  // Each node that is left waits for another that is left, so following them must come back to one.
  const trail: string[] = [];
  const visited = new Set<string>();
  let [name] = unmet.keys();

  while (name !== undefined && !visited.has(name)) {
    trail.push(name);
    visited.add(name);
    [name] = unmet.get(name) ?? [];
  }
  return name === undefined ? null : [...trail.slice(trail.indexOf(name)), name];
}

/** The first pairs that may change the same file at the same time, since neither waits for the other. */
export function overlapsOf(nodes: (Node & ScopePatterns & { projectId: string })[], most = 20): [string, string][] {
  const byName = new Map(nodes.map((node) => [node.name, node]));
  const waitsFor = (start: Node, name: string) => {
    const reached = new Set(start.dependsOn);
    for (const other of reached) for (const further of byName.get(other)?.dependsOn ?? []) reached.add(further);
    return reached.has(name);
  };

  const pairs: [string, string][] = [];
  for (const [index, one] of nodes.entries()) {
    for (const other of nodes.slice(0, index)) {
      if (one.projectId !== other.projectId || !scopesOverlap(one, other)) continue;
      if (!waitsFor(one, other.name) && !waitsFor(other, one.name)) pairs.push([other.name, one.name]);
      if (pairs.length === most) return pairs;
    }
  }
  return pairs;
}
