import assert from 'node:assert/strict';
import { discount } from '../src/index.js';

assert.deepEqual([99, 120].map(discount), [0, 12]);
