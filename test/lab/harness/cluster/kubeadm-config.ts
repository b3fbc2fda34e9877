import { stringify } from 'yaml';
import type { LabNode } from '../topology.ts';

export const ENDPOINT = '192.0.2.251:6443';
const apiVersion = 'kubeadm.k8s.io/v1beta4';

export function kubeadmConfig(node: LabNode, controlPlanes: LabNode[], version: string, anonymousAuth: boolean) {
  // kubeadm's own join finds etcd's members by their pods, so here all of them start as one cluster.
  const members = controlPlanes.map(({ name, address }) => `${name}=https://${address}:2380`).join(',');
  const documents = [
    {
      apiVersion,
      kind: 'InitConfiguration',
      localAPIEndpoint: { advertiseAddress: node.address },
      nodeRegistration: { name: node.name, criSocket: 'unix:///run/containerd/containerd.sock' },
    },
    {
      apiVersion,
      kind: 'ClusterConfiguration',
      kubernetesVersion: version,
      controlPlaneEndpoint: ENDPOINT,
      imageRepository: 'registry.corp.test/lab',
      encryptionAlgorithm: 'ECDSA-P256',
      networking: { podSubnet: '10.32.0.0/18', serviceSubnet: '10.96.0.0/12' },
      apiServer: { extraArgs: anonymousAuth ? [] : [{ name: 'anonymous-auth', value: 'false' }] },
      etcd: { local: { extraArgs: [{ name: 'initial-cluster', value: members }] } },
    },
  ];
  return documents.map((document) => stringify(document)).join('---\n');
}
