import assert from 'node:assert/strict';
import { shipping } from '../src/shipping.js';

assert.deepEqual([20, 50].map(shipping), [5, 0]);
