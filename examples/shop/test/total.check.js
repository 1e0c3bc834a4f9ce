import assert from 'node:assert/strict';
import { total } from '../src/total.js';

assert.deepEqual([20, 120].map(total), [29, 129.6]);
