import { BUILTIN_TOURS } from "./builtin-tours.mjs";
import { testTours } from "./tours.mjs";

testTours(BUILTIN_TOURS);
