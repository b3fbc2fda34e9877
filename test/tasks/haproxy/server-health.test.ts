import { expect } from 'chai';
import { serverHealth } from '../../../tasks/haproxy/index.ts';

const question = serverHealth({ config: '/etc/haproxy/haproxy.cfg', socket: '/run/haproxy.sock' });
const read = (...lines) => question.parse([Buffer.from(lines.map((line) => `${line}\n`).join(''))]);
const ROUTE = 'http:public:default:shop';

describe("the health of a balancer's servers", () => {
  it('is unknown unless HAProxy answered to the end', () => {
    expect(read()).to.equal(undefined);
    expect(read('http healthy w-1 1 http 192.0.2.16:80')).to.equal(undefined);
    expect(read('end')).to.eql([]);
  });

  for (const [line, expected] of Object.entries({
    'http unknown w-1 1 http 192.0.2.16:80': { backend: 'http', server: 'w-1', isUp: true, isDrained: false },
    'http down w-1 0 http 192.0.2.16:80': { backend: 'http', server: 'w-1', isUp: false, isDrained: true },
    [`${ROUTE} off w-1:80 10 http:public:1 192.0.2.16:80`]: {
      backend: 'default/shop@public',
      server: 'w-1',
      isUp: false,
      isDrained: true,
    },
    [`${ROUTE} healthy 2001:db8::9:80 10 ${ROUTE} [2001:db8::9]:80`]: {
      backend: 'default/shop@public',
      server: '[2001:db8::9]:80',
      isUp: true,
      isDrained: false,
    },
  })) {
    it(`is read from: ${line}`, () => {
      expect(read(line, 'end')).to.eql([expected]);
    });
  }

  it("leaves out provision's own backends, and servers that were taken off a route", () => {
    const own = 'provision:tls:public healthy local 1 provision:tls:public unix';
    expect(read(own, `${ROUTE} off w-1:80 0 ${ROUTE} 192.0.2.16:80`, 'end')).to.eql([]);
  });
});
