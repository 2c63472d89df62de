// An iterative AES-128 (FIPS 197) that encrypts and decrypts. A block's first byte is [127:120].
//
// With one round a clock, a block that is taken in clock 0 goes through its rounds in clocks 1 to
// 10. Its result is out in clock 11, in which the next block can be taken. In general that is
// clock 10 / ROUNDS_PER_CLOCK + 1. A key is likewise ready 11 clocks after key_valid.
module aes128 #(
    parameter integer ROUNDS_PER_CLOCK = 1  // 1, 2, 5 or 10
) (
    input  wire         clk,
    input  wire         rst_n,
    input  wire [127:0] key,
    input  wire         key_valid,
    input  wire [127:0] in_block,
    input  wire         decrypt,
    input  wire         in_valid,
    output wire         in_ready,
    output wire [127:0] out_block,
    output reg          out_valid
);
  function automatic [7:0] xtime(input [7:0] b);
    xtime = {b[6:0], 1'b0} ^ (b[7] ? 8'h1b : 8'h00);
  endfunction

  // The S-box, or its inverse, as a table that is worked out at elaboration. 3 generates the field,
  // so the inverse of 3^i is 3^(255 - i).
  function automatic [2047:0] make_sbox(input inverse);
    reg [2047:0] powers;
    reg [7:0] x, y;
    integer i;
    begin
      powers = 1;
      for (i = 1; i < 256; i = i + 1) powers[8*i+:8] = powers[8*(i-1)+:8] ^ xtime(powers[8*(i-1)+:8]);
      make_sbox = 0;
      for (i = 0; i < 256; i = i + 1) begin
        x = i == 255 ? 8'h00 : powers[8*i+:8];
        y = i == 255 ? 8'h00 : powers[8*(255-i)+:8];
        y = y ^ {y[6:0], y[7]} ^ {y[5:0], y[7:6]} ^ {y[4:0], y[7:5]} ^ {y[3:0], y[7:4]} ^ 8'h63;
        if (inverse) make_sbox[8*y+:8] = x;
        else make_sbox[8*x+:8] = y;
      end
    end
  endfunction
  localparam [2047:0] SBOX = make_sbox(0);
  localparam [2047:0] INVERSE_SBOX = make_sbox(1);

  // ShiftRows and SubBytes. Byte i is in row i % 4, which moves by as many columns.
  function automatic [127:0] shift_and_substitute(input [127:0] s);
    integer i;
    for (i = 0; i < 16; i = i + 1)
      shift_and_substitute[127-8*i-:8] = SBOX[8*s[127-8*(5*i%16)-:8]+:8];
  endfunction
  function automatic [127:0] unshift_and_unsubstitute(input [127:0] s);
    integer i;
    for (i = 0; i < 16; i = i + 1)
      unshift_and_unsubstitute[127-8*(5*i%16)-:8] = INVERSE_SBOX[8*s[127-8*i-:8]+:8];
  endfunction

  function automatic [31:0] xtime_each(input [31:0] c);
    xtime_each = {xtime(c[31:24]), xtime(c[23:16]), xtime(c[15:8]), xtime(c[7:0])};
  endfunction

  // InvMixColumns is MixColumns after a multiplication by 4x^2 + 5.
  function automatic [127:0] mix_columns(input [127:0] s, input inverse);
    reg [31:0] c, next;
    integer i;
    for (i = 0; i < 4; i = i + 1) begin
      c = s[32*i+:32];
      if (inverse) c = c ^ xtime_each(xtime_each(c ^ {c[15:0], c[31:16]}));
      next = {c[23:0], c[31:24]};
      mix_columns[32*i+:32] = xtime_each(c ^ next) ^ next ^ {c[15:0], c[31:16]} ^ {c[7:0], c[31:8]};
    end
  endfunction

  function automatic [127:0] next_round_key(input [127:0] k, input [7:0] constant);
    reg [31:0] w;
    integer i;
    begin
      w = {SBOX[8*k[23:16]+:8] ^ constant, SBOX[8*k[15:8]+:8], SBOX[8*k[7:0]+:8], SBOX[8*k[31:24]+:8]};
      for (i = 3; i >= 0; i = i - 1) begin
        w = w ^ k[32*i+:32];
        next_round_key[32*i+:32] = w;
      end
    end
  endfunction

  reg [127:0] round_keys[0:10];
  reg [7:0] round_constant;
  reg [127:0] state;
  reg [3:0] round;  // The next one to do, or to make a key for.
  reg expanding, running, decrypting;

  // The state after this clock's rounds, of which `first` is the first.
  function automatic [127:0] after_rounds(input [127:0] start, input [3:0] first);
    reg [127:0] s;
    reg [3:0] r;
    integer i;
    begin
      s = start;
      for (i = 0; i < ROUNDS_PER_CLOCK; i = i + 1) begin
        r = first + i[3:0];
        s = decrypting ? unshift_and_unsubstitute(s) ^ round_keys[10-r] : shift_and_substitute(s);
        if (r != 10) s = mix_columns(s, decrypting);
        if (!decrypting) s = s ^ round_keys[r];
      end
      after_rounds = s;
    end
  endfunction

  wire ends_block = running && round + ROUNDS_PER_CLOCK[3:0] > 10;
  assign in_ready  = !expanding && !running;
  assign out_block = state;

  always @(posedge clk) begin
    out_valid <= rst_n && ends_block;
    if (!rst_n) begin
      expanding <= 0;
      running   <= 0;
    end else if (expanding) begin
      round_keys[round] <= next_round_key(round_keys[round-1], round_constant);
      round_constant <= xtime(round_constant);
      round <= round + 1;
      expanding <= round != 10;
    end else if (running) begin
      state   <= after_rounds(state, round);
      round   <= round + ROUNDS_PER_CLOCK[3:0];
      running <= !ends_block;
    end else if (key_valid) begin
      round_keys[0] <= key;
      round_constant <= 1;
      round <= 1;
      expanding <= 1;
    end else if (in_valid) begin
      state <= in_block ^ round_keys[decrypt ? 10 : 0];
      decrypting <= decrypt;
      round <= 1;
      running <= 1;
    end
  end
endmodule
