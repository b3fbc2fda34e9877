import { type Lines, word } from '../haproxy/index.ts';
import type { Router } from './routers.ts';

const CLIENT_CERTIFICATE_HEADERS = {
  'X-SSL-Client-Verify': '%[ssl_c_verify]',
  'X-SSL-Client-Serial': '%[ssl_c_serial,hex]',
  'X-SSL-Client-Version': '%[ssl_c_version]',
  'X-SSL-Client-SHA1': '%[ssl_c_sha1,hex]',
  'X-SSL-Client-DN': '%[ssl_c_s_dn]',
  'X-SSL-Client-CN': '%[ssl_c_s_dn(cn)]',
  'X-SSL-Issuer': '%[ssl_c_i_dn]',
  'X-SSL-Client-NotBefore': '%[ssl_c_notbefore]',
  'X-SSL-Client-NotAfter': '%[ssl_c_notafter]',
  'X-SSL-Client-DER': '%[ssl_c_der,base64]',
};

/** What only the router may say. Many servers read "_" in a name as "-". */
export const FORGED_HEADER_LINES = [
  'http-request del-header Proxy',
  'http-request del-header x-ssl -m beg',
  'http-request del-header x_ssl -m beg',
];

/** The values are literal: in HAProxy's formats a "%" would start an expression. */
export function headerLines(headers: Record<string, string> = {}): Lines {
  return Object.entries(headers).map(
    ([name, value]) => `http-request set-header ${name} ${word(value.replaceAll('%', '%%'))}`,
  );
}

export function forwardedLines({ given: { forwardedHeaders = 'append' } }: Router, scheme: 'http' | 'https'): Lines {
  if (forwardedHeaders === 'never') return [];
  const line = (name: string, value: string, condition = '', isList = false): string => {
    const verb = isList && forwardedHeaders === 'append' ? 'add' : 'set';
    const conditions = [condition, forwardedHeaders === 'if-none' && `!{ req.fhdr(${name}) -m found }`].filter(Boolean);
    return `http-request ${verb}-header ${name} ${value}${conditions.length > 0 ? ` if ${conditions.join(' ')}` : ''}`;
  };
  const forwarded = (client: string): string => `'for=${client};host="%[req.fhdr(host)]";proto=${scheme}'`;
  return [
    'acl ipv4 src 0.0.0.0/0',
    line('X-Forwarded-For', '%[src]', '', true),
    line('X-Forwarded-Host', '%[req.fhdr(host)]'),
    line('X-Forwarded-Port', '%[dst_port]'),
    line('X-Forwarded-Proto', scheme),
    forwardedHeaders !== 'if-none' && 'http-request del-header X-Forwarded-Proto-Version',
    line('X-Forwarded-Proto-Version', 'h2', '{ fc_http_major eq 2 }'),
    line('Forwarded', forwarded('%[src]'), 'ipv4', true),
    line('Forwarded', forwarded('"[%[src]]"'), '!ipv4', true),
  ];
}

export function clientCertificateLines({ mutualTls }: Router): Lines {
  if (!mutualTls) return [];
  return [
    // A second guard behind the handshake, so that no session without a certificate is ever served.
    mutualTls.auth === 'required' && 'http-request deny deny_status 403 unless { ssl_c_used }',
    mutualTls.subjectFilter && `acl subject ssl_c_s_dn -m reg -- ${word(mutualTls.subjectFilter)}`,
    mutualTls.subjectFilter && 'http-request deny deny_status 403 unless { ssl_c_used } subject',
    'http-request set-header X-SSL %[ssl_fc]',
    // Without a certificate the result of verifying is 0 too, which servers would take for success.
    Object.entries(CLIENT_CERTIFICATE_HEADERS).map(
      ([name, value]) => `http-request set-header ${name} ${value} if { ssl_c_used }`,
    ),
  ];
}
