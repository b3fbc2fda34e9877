import { X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import { makeAuthority } from '../../support/pki.ts';
import { BUSINESS } from '../support/traffic.ts';
import { at, authority, CONTROLLER, curl, EDGE, handshake, route } from './support.ts';

const strangers = makeAuthority('Strangers');
const reencrypt = (name, tls) => route(name, { servers: at('tls'), tls: { termination: 'reencrypt', ...tls } });
const passthrough = (name, more = {}, tls = {}) =>
  route(name, { servers: at('tls'), tls: { termination: 'passthrough', ...tls }, ...more });
const [alice, bob, revoked] = ['alice', 'bob', 'alice'].map((name) => authority.issue(name));
const stranger = strangers.issue('alice');
const crl = authority.revoke(revoked);
const as = ({ certificate, key }) => ['--cert', certificate, '--key', key];

export const DEFAULT_CERTIFICATE = authority.issue('default', { hosts: ['*.example.test'], isRsa: true });

export const TLS_ROUTES = [
  route('edge', { tls: EDGE, hsts: 'max-age=60; includeSubDomains;preload', labels: { everywhere: 'yes' } }),
  route('both', {
    tls: { ...EDGE, insecureEdgeTerminationPolicy: 'Allow' },
    hsts: 'max-age=1',
    labels: { everywhere: 'yes' },
  }),
  route('moved', { tls: { ...EDGE, insecureEdgeTerminationPolicy: 'Redirect' }, labels: { everywhere: 'yes' } }),
  route('own', { tls: { ...EDGE, ...authority.issue('own.example.test').given }, labels: { everywhere: 'yes' } }),
  reencrypt('again', { destinationCACertificate: authority.file, destinationName: 'inside.test' }),
  reencrypt('wrong-ca', { destinationCACertificate: strangers.file }),
  reencrypt('wrong-name', { destinationCACertificate: authority.file, destinationName: 'elsewhere.test' }),
  reencrypt('no-ca', { destinationName: 'inside.test' }),
  passthrough('through', {}, { insecureEdgeTerminationPolicy: 'Redirect' }),
  passthrough('guarded', { allow: '192.0.2.13' }),
  passthrough('limited', { rateLimit: { connectionRate: 1 } }),
  passthrough('all', { host: 'www.tls.test', wildcardPolicy: 'Subdomain' }),
  route('except', {
    host: 'except.tls.test',
    tls: { ...EDGE, certificate: authority.issue('except.tls.test').bundle },
  }),
];

/** More routers on the business VIP, each with ports of its own: HTTP on 80NN and TLS on 84NN. */
export const TLS_ROUTERS = [
  { name: 'strict', strictSni: true, ciphers: 'modern', http2: false, forwardedHeaders: 'replace' },
  { name: 'old', ciphers: 'old', forwardedHeaders: 'never' },
  { name: 'listed', ciphers: ['ECDHE-RSA-AES128-GCM-SHA256', 'TLS_AES_256_GCM_SHA384'], forwardedHeaders: 'if-none' },
  {
    name: 'required',
    mutualTls: { auth: 'required', ca: authority.file, crl, subjectFilter: '^/O=Lab/CN=(alice|carol)$' },
  },
  { name: 'optional', mutualTls: { auth: 'optional', ca: authority.file } },
].map((router, index) => ({
  vips: [BUSINESS],
  httpPort: 8011 + index,
  httpsPort: 8411 + index,
  routeSelector: 'everywhere',
  defaultCertificate: DEFAULT_CERTIFICATE.bundle,
  ...router,
}));

const portOf = (name) => TLS_ROUTERS.find((router) => router.name === name).httpsPort;
const urlOf = (router) => `https://edge.example.test:${portOf(router)}/`;

export function describeTls() {
  it('ends TLS at the edge, with HTTP/2 and HSTS', async () => {
    const { version, headers, seen } = await curl('https://edge.example.test/');
    expect(version).to.equal('HTTP/2');
    expect(headers['strict-transport-security']).to.equal('max-age=60; includeSubDomains;preload');
    expect(seen).to.include({
      'x-forwarded-for': CONTROLLER,
      'x-forwarded-port': '443',
      'x-forwarded-proto': 'https',
      'x-forwarded-proto-version': 'h2',
    });
    expect((await curl(urlOf('strict'))).version).to.equal('HTTP/1.1');
    expect((await curl('https://shop.example.test/')).status, 'a route without TLS').to.equal(503);
  });

  it('refuses, allows or redirects plain HTTP', async () => {
    expect((await curl('http://edge.example.test/')).status).to.equal(503);
    const allowed = await curl('http://both.example.test/');
    expect(allowed.status).to.equal(200);
    expect(allowed.headers).not.to.have.property('strict-transport-security');
    for (const [from, to] of [
      ['http://moved.example.test/a?b=c', 'https://moved.example.test/a?b=c'],
      ['http://through.example.test/', 'https://through.example.test/'],
      ['http://moved.example.test:8011/', 'https://moved.example.test:8411/'],
    ]) {
      const { status, headers } = await curl(from);
      expect([status, headers.location]).to.eql([302, to]);
    }
  });

  it("shows a route's own certificate, and the default one to all others", async () => {
    const shown = await Promise.all(
      ['own.example.test', 'edge.example.test', 'unknown.test', ''].map((name) => handshake(name)),
    );
    expect(shown).to.eql(['own.example.test', 'default', 'default', 'default']);
  });

  it('passes TLS through by name, also for a wildcard, with its allow list and limits', async () => {
    const names = ['THROUGH.example.test', 'any.tls.test', 'except.tls.test', 'guarded.example.test'];
    expect(await Promise.all(names.map((name) => handshake(name)))).to.eql([
      'inside.test',
      'inside.test',
      'except.tls.test',
      undefined,
    ]);
    expect((await curl('https://through.example.test/', '-k')).seen).not.to.have.property('x-forwarded-for');
    expect((await curl('https://edge.example.test/', '-H', 'Host: through.example.test')).status).to.equal(421);
    expect(await handshake('limited.example.test')).to.equal('inside.test');
    expect(await Promise.all([1, 2].map(() => handshake('limited.example.test')))).to.include(undefined);
  });

  it('re-encrypts only to servers that it can verify', async () => {
    expect((await curl('https://again.example.test/')).server).to.equal('tls');
    for (const name of ['wrong-ca', 'wrong-name', 'no-ca'])
      expect((await curl(`https://${name}.example.test/`)).status, name).to.equal(503);
  });

  it('with strict SNI, refuses unknown names and clients that send none', async () => {
    const names = ['own.example.test', 'edge.example.test', 'unknown.example.test', ''];
    const shown = await Promise.all(names.map((name) => handshake(name, [], `${BUSINESS}:${portOf('strict')}`)));
    expect(shown).to.eql(['own.example.test', 'default', undefined, undefined]);
  });

  it('offers the ciphers of its profile or list', async () => {
    const offers = {
      tls1: ['-tls1', '-cipher', 'AES128-SHA:@SECLEVEL=0'],
      rsa: ['-tls1_2', '-cipher', 'AES128-GCM-SHA256'],
      ecdhe128: ['-tls1_2', '-cipher', 'ECDHE-RSA-AES128-GCM-SHA256'],
      ecdhe256: ['-tls1_2', '-cipher', 'ECDHE-RSA-AES256-GCM-SHA384'],
      chacha13: ['-tls1_3', '-ciphersuites', 'TLS_CHACHA20_POLY1305_SHA256'],
      aes13: ['-tls1_3', '-ciphersuites', 'TLS_AES_256_GCM_SHA384'],
    };
    const accepted = async (port) => {
      const shown = await Promise.all(
        Object.values(offers).map((args) => handshake('edge.example.test', args, `${BUSINESS}:${port}`)),
      );
      return Object.keys(offers)
        .filter((_, index) => shown[index])
        .join(' ');
    };
    expect(await accepted(portOf('strict')), 'modern').to.equal('ecdhe128 ecdhe256 chacha13 aes13');
    expect(await accepted(443), 'intermediate').to.equal('rsa ecdhe128 ecdhe256 chacha13 aes13');
    expect(await accepted(portOf('old')), 'old').to.equal('tls1 rsa ecdhe128 ecdhe256 chacha13 aes13');
    expect(await accepted(portOf('listed')), 'a list').to.equal('ecdhe128 aes13');
  });

  it('replaces, keeps or leaves out forwarded headers on request', async () => {
    const seenBy = async (router) => (await curl(urlOf(router), '-H', 'X-Forwarded-For: 203.0.113.9')).seen;
    expect(await seenBy('strict')).to.include({ 'x-forwarded-for': CONTROLLER });
    expect(await seenBy('listed')).to.include({ 'x-forwarded-for': '203.0.113.9', 'x-forwarded-proto': 'https' });
    expect(await seenBy('old')).not.to.have.any.keys('forwarded', 'x-forwarded-proto');
  });

  it('requires a client certificate of its CA that is not revoked and fits the filter', async () => {
    const statusOf = async (...args) => (await curl(urlOf('required'), ...args)).status;
    expect(
      await Promise.all([as(alice), as(bob), as(revoked), as(stranger), []].map((args) => statusOf(...args))),
    ).to.eql([200, 403, 0, 0, 0]);
  });

  it("describes the client's certificate in the X-SSL headers", async () => {
    const certificate = new X509Certificate(readFileSync(alice.certificate));
    const stamp = (date) => `${new Date(date).toISOString().replaceAll(/\D/g, '').slice(2, 14)}Z`;
    const { seen } = await curl(
      urlOf('optional'),
      ...as(alice),
      '-H',
      'X-SSL-Client-CN: root',
      '-H',
      'X-SSL-Client-Subject: root',
    );
    expect(Object.fromEntries(Object.entries(seen).filter(([name]) => name.includes('ssl')))).to.eql({
      'x-ssl': '1',
      'x-ssl-client-verify': '0',
      'x-ssl-client-serial': certificate.serialNumber,
      'x-ssl-client-version': '3',
      'x-ssl-client-sha1': certificate.fingerprint.replaceAll(':', ''),
      'x-ssl-client-dn': '/O=Lab/CN=alice',
      'x-ssl-client-cn': 'alice',
      'x-ssl-issuer': '/CN=Router test CA',
      'x-ssl-client-notbefore': stamp(certificate.validFrom),
      'x-ssl-client-notafter': stamp(certificate.validTo),
      'x-ssl-client-der': certificate.raw.toString('base64'),
    });
  });

  it("never passes on a client's own X-SSL headers, with or without mutual TLS", async () => {
    const sslHeadersAt = async (url) =>
      Object.keys((await curl(url, '-H', 'X-SSL-Client-Verify: 0', '-H', 'X-SSL-Client-DN: x')).seen).filter((name) =>
        name.includes('ssl'),
      );
    expect(await sslHeadersAt(urlOf('optional'))).to.eql(['x-ssl']);
    expect(await sslHeadersAt('https://edge.example.test/')).to.eql([]);
    expect((await curl(urlOf('optional'), ...as(stranger))).status).to.equal(0);
  });
}
