import { MEMORY_TOURS } from "./memory-tours.mjs";
import { testTours } from "./tours.mjs";

testTours(MEMORY_TOURS);
