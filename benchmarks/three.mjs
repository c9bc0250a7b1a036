// three.js's time for the same job: 100,000 nodes, three children each, every rotation changed.
import { Object3D, Vector3 } from "three";

const nodes = Array.from({ length: 100_000 }, () => new Object3D());
nodes.forEach((node, index) => {
  node.position.random();
  node.pivot = new Vector3().random();
  if (index) nodes[Math.floor((index - 1) / 3)].add(node);
});
const times = Array.from({ length: 9 }, (_, run) => {
  const start = performance.now();
  for (const node of nodes) node.rotation.set(run, node.position.x, node.position.y);
  nodes[0].updateMatrixWorld();
  return performance.now() - start;
});
console.log(times.sort((a, b) => a - b)[4]);
