// The certificates with which a cluster's own parts know each other, for `status`. This folder is no task itself.
export { type ClusterCertificate, judgeClusterCertificates } from './judge.ts';
export { type Found, readClusterCertificates } from './read.ts';
