// The network between ssh and the sshd of tests/ssh/serve. It is down while FOLDER/down exists.
import { existsSync, watch } from "node:fs";
import { connect } from "node:net";

const [folder, port] = process.argv.slice(2);
const endIfDown = () => existsSync(`${folder}/down`) && process.exit(1);
watch(folder, endIfDown);
endIfDown();
const socket = connect({ port: Number(port), host: "127.0.0.1", noDelay: true });
socket.on("close", () => process.exit()).on("error", () => process.exit(1));
process.stdin.pipe(socket).pipe(process.stdout);
