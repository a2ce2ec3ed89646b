import { REMOTE_TOURS } from "./remote-tours.mjs";
import { testTours } from "./tours.mjs";

testTours(REMOTE_TOURS);
