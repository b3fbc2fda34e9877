// Where each kind of cluster keeps its certificates, and who uses them.

export interface Place {
  /** A certificate or a kubeconfig file. It may have shell wildcards. */
  pattern: string;
  /** Where it is served. */
  port?: number;
  /** A static pod's manifest, whose `--secure-port` replaces `port`. */
  manifest?: string;
  /** A file that is served in its place, if that exists. */
  unless?: string;
  /** A program that reads it only when it starts. */
  reader?: string;
  /** The port shows a certificate that is in no file, and the file only says that the port is ours. */
  isOnlyServed?: boolean;
  /** The kubelet replaces it before the last tenth of its life. */
  rotates?: boolean;
  /** If it is self-signed, no client checks its dates. */
  mayExpire?: boolean;
  remedy: string;
}

const RENEW = 'Run `provision apply --playbook renew-certificates.yaml`.';
const ROTATE_CA = "No renewal replaces a CA. Rotate it as your cluster's manual describes.";
const KUBELET = 'The kubelet renews it by itself. See `journalctl -u kubelet` there, and `kubectl get csr`.';
const SELF_SIGNED = 'Delete kubelet.crt and kubelet.key there, and restart the kubelet.';
const EMBEDDED =
  'Make kubelet.conf name kubelet-client-current.pem as its certificate and key, and restart the kubelet.';

function kubeadm(pki: string): Place[] {
  const clients = [
    'apiserver-kubelet-client',
    'apiserver-etcd-client',
    'front-proxy-client',
    'etcd/healthcheck-client',
  ];
  const manifest = '/etc/kubernetes/manifests/kube-apiserver.yaml';
  return [
    { pattern: `${pki}/apiserver.crt`, port: 6443, manifest, remedy: RENEW },
    { pattern: `${pki}/etcd/server.crt`, port: 2379, remedy: RENEW },
    { pattern: `${pki}/etcd/peer.crt`, port: 2380, remedy: RENEW },
    ...clients.map((name) => ({ pattern: `${pki}/${name}.crt`, remedy: RENEW })),
    ...['ca', 'front-proxy-ca', 'etcd/ca'].map((name) => ({ pattern: `${pki}/${name}.crt`, remedy: ROTATE_CA })),
  ];
}

function kubelet(pki: string): Place[] {
  const signed = `${pki}/kubelet-server-current.pem`;
  return [
    { pattern: `${pki}/kubelet-client-current.pem`, rotates: true, remedy: KUBELET },
    { pattern: signed, port: 10_250, rotates: true, remedy: KUBELET },
    { pattern: `${pki}/kubelet.crt`, port: 10_250, unless: signed, mayExpire: true, remedy: SELF_SIGNED },
  ];
}

/** `ownPort` is that of the listener which makes its own certificate. */
function rancher(name: string, apiPort: number, ownPort: number): Place[] {
  const [tls, agent] = ['server/tls', 'agent'].map((folder) => `/var/lib/rancher/${name}/${folder}`);
  const remedy = `Restart ${name} there, one node at a time. It then renews what is about to expire.`;
  return [
    { pattern: `${tls}/serving-kube-apiserver.crt`, port: apiPort, remedy },
    { pattern: `${tls}/serving-kube-apiserver.crt`, port: ownPort, isOnlyServed: true, remedy },
    { pattern: `${tls}/etcd/server-client.crt`, port: 2379, remedy },
    { pattern: `${tls}/etcd/peer-server-client.crt`, port: 2380, remedy },
    { pattern: `${agent}/serving-kubelet.crt`, port: 10_250, remedy },
    ...[tls, `${tls}/etcd`, agent].flatMap((folder) => [
      { pattern: `${folder}/*-ca.crt`, remedy: ROTATE_CA },
      { pattern: `${folder}/client*.crt`, remedy },
    ]),
    { pattern: `${tls}/kube-*/kube-*.crt`, remedy },
    { pattern: `/etc/rancher/${name}/${name}.yaml`, remedy },
  ];
}

function k0s(pki: string): Place[] {
  const remedy = 'Restart k0scontroller there, one node at a time. It then renews its certificates.';
  return [
    { pattern: `${pki}/server.crt`, port: 6443, remedy },
    { pattern: `${pki}/etcd/server.crt`, port: 2379, remedy },
    { pattern: `${pki}/etcd/peer.crt`, port: 2380, remedy },
    ...['*ca.crt', 'etcd/ca.crt'].map((name) => ({ pattern: `${pki}/${name}`, remedy: ROTATE_CA })),
    ...['*.crt', '*.conf'].map((name) => ({ pattern: `${pki}/${name}`, remedy })),
  ];
}

/** A file counts once, for the first place that names it. */
export const PLACES: Place[] = [
  ...kubeadm('/etc/kubernetes/pki'),
  // Kubespray's folder.
  ...kubeadm('/etc/kubernetes/ssl'),
  { pattern: '/etc/kubernetes/admin.conf', remedy: RENEW },
  { pattern: '/etc/kubernetes/super-admin.conf', remedy: RENEW },
  { pattern: '/etc/kubernetes/controller-manager.conf', reader: 'kube-controller-manager', remedy: RENEW },
  { pattern: '/etc/kubernetes/scheduler.conf', reader: 'kube-scheduler', remedy: RENEW },
  ...kubelet('/var/lib/kubelet/pki'),
  { pattern: '/etc/kubernetes/kubelet.conf', remedy: EMBEDDED },
  ...rancher('k3s', 6444, 6443),
  ...rancher('rke2', 6443, 9345),
  ...k0s('/var/lib/k0s/pki'),
  ...kubelet('/var/lib/k0s/kubelet/pki'),
];
