// Loaded into every Node process of an example. A vendor's host becomes the loopback vendor, and no other is reached.
import { syncBuiltinESMExports } from 'node:module';
import net from 'node:net';
import tls from 'node:tls';

const VENDORS = ['api.openai.com', 'api.anthropic.com', 'generativelanguage.googleapis.com'];

const connect = net.Socket.prototype.connect;
net.Socket.prototype.connect = function (...args) {
  const [target, second] = args.flat();
  const host = (typeof target === 'object' ? target.host : second) ?? 'localhost';
  if (typeof host === 'string' && !/^(127\.0\.0\.1|localhost|::1)$/.test(host))
    throw new Error(`An example may not connect to ${host}`);
  return connect.apply(this, args);
};

tls.connect = ({ host }) => {
  if (!VENDORS.includes(host)) throw new Error(`An example may not connect to ${host}`);
  const socket = net.connect(Number(process.env.VENDOR_PORT), '127.0.0.1', () => socket.emit('secureConnect'));
  return socket;
};
syncBuiltinESMExports();
