export { startVendorServer, type VendorServer } from './server.ts';
export type { VendorApi, VendorCall, VendorReply, VendorScript } from './script.ts';
