/**
 * Runs inside the cluster's network, and ends with its parent. It is handed a socket that listens on the host's
 * loopback, and joins each connection to the same port in here.
 */
import { connect } from "node:net";
import { pipeline } from "node:stream";

process.on("disconnect", () => process.exit());
process.on("message", (_, server) => {
  const { address, port } = server.address();
  server.on("connection", (outer) => {
    outer.setNoDelay();
    pipeline(outer, connect({ host: address, port, noDelay: true }), outer, () => outer.destroy());
  });
  process.send("listening");
});
process.send("started");
