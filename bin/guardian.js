require('./load.js')('guardian');
