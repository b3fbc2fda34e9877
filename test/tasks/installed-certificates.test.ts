import { dirname } from 'node:path';
import { expect } from 'chai';
import { ask } from '../../lib/remote/probe.ts';
import { installedCertificates } from '../../tasks/ca-cert/index.ts';
import { failureOf, shellWith } from '../resources/support.ts';
import { makeCertificate } from '../support/certificates.ts';

describe('the certificates on a node', () => {
  const { file, fingerprint } = makeCertificate('Root');
  const read = (...files) => ask(shellWith('/usr/bin:/bin'), installedCertificates(files));

  it('are those in the files that exist', async () => {
    expect((await read(`${file}.gone`, file)).map(({ fingerprint256 }) => fingerprint256)).to.include(fingerprint);
  });

  it('are unknown when a file cannot be read', async () => {
    expect(await failureOf(read(dirname(file), file))).to.include('reading the node failed');
  });
});
