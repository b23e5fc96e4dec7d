// A chapter, whose edits last only as long as the page.
import { runnableCells } from "./code.js";
import { Drafts } from "./drafts.js";

runnableCells(new Drafts());
