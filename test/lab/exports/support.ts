import { kubectl } from '../harness/cluster/index.ts';
import { labInventory } from '../harness/index.ts';
import { lab, PUBLIC } from '../router/support.ts';

const usual = labInventory(lab);

/** One control plane is enough for an API server. */
export const SITE = { ...usual, nodes: usual.nodes.filter(({ name }) => !/^cp-[23]$/.test(name)), routers: [PUBLIC] };

export const create = (...items) =>
  kubectl('apply -f -', { input: JSON.stringify({ apiVersion: 'v1', kind: 'List', items }) });

export const read = async (args) => JSON.parse((await kubectl(`get ${args} -o json`)).stdout);

/** Teaches the API server a kind of OpenShift's, with any fields. */
export async function defineKind(group, kind, plural, scope) {
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  await create({
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec: { group, scope, names: { kind, plural }, versions: [{ name: 'v1', served: true, storage: true, schema }] },
  });
  await kubectl(`wait --for condition=Established crd/${plural}.${group}`);
}
