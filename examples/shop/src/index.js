// The price rules that other packages may use.
