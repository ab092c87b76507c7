// Portkey's server has no setting for its address and would listen on every interface. This is loaded before it.
import { Server } from 'node:net';

const listen = Server.prototype.listen;
Server.prototype.listen = function (port, ...rest) {
  return listen.call(
    this,
    port,
    '127.0.0.1',
    rest.find((argument) => typeof argument === 'function'),
  );
};
