import assert from 'node:assert/strict';
import { tax } from '../src/index.js';

assert.equal(tax(10.04), 2.01);
