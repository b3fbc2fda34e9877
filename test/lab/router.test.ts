import { describeChanges } from './router/changes.ts';
import { describeHttp, HTTP_ROUTES } from './router/http.ts';
import { describeMigration } from './router/migration.ts';
import { describeShards } from './router/shards.ts';
import { lab, PUBLIC, startServers, withRouters } from './router/support.ts';
import { DEFAULT_CERTIFICATE, describeTls, TLS_ROUTERS, TLS_ROUTES } from './router/tls.ts';
import { setUpBalancers } from './support/nodes.ts';

describe('a router', () => {
  let stopServers;
  before(async () => {
    stopServers = await startServers();
    const router = {
      ...PUBLIC,
      allowWildcards: true,
      defaultCertificate: DEFAULT_CERTIFICATE.given,
      requestHeaders: { 'X-Tier': 'router' },
      timeouts: { httpRequest: '1s' },
    };
    await setUpBalancers(lab, withRouters([router, ...TLS_ROUTERS], [...HTTP_ROUTES, ...TLS_ROUTES]));
  });
  after(() => stopServers());

  describe('over HTTP', describeHttp);
  describe('over TLS', describeTls);
  describe('through changes', describeChanges);
  describe('[long] in other settings', () => {
    describe('as shards', describeShards);
    describe('in a migration', describeMigration);
  });
});
