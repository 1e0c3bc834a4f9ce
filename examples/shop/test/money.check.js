import assert from 'node:assert/strict';
import { cents } from '../src/money.js';

assert.equal(cents(3.1149), 3.11);
