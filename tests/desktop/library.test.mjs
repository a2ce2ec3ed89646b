import { LIBRARY_TOURS } from "./library-tours.mjs";
import { testTours } from "./tours.mjs";

testTours(LIBRARY_TOURS);
