// Cores that add the key to a block. The environment sets their timing and their fault, so that
// one build serves every test.
module toy #(
    parameter integer KEY_BITS = 128
) (
    input wire clk, rst_n, key_valid, in_valid, decrypt,
    input wire [KEY_BITS-1:0] key,
    input wire [127:0] in_block,
    output wire in_ready, out_valid,
    output wire [127:0] out_block
);
  localparam integer NEVER_ANSWERS = 1, NEVER_READY = 2, HOLDS_VALID = 3, DEPENDS_ON_DATA = 4,
      SLOW_LATER = 5, SLOW_INVERSE = 6, WRONG_INVERSE = 7, FINISHES = 8, MIXES_BLOCKS = 9,
      HANGS_LATER = 10, PAUSES = 11;
  integer latency = $c32("atoi(getenv(\"LATENCY\"))");
  integer interval = $c32("atoi(getenv(\"INTERVAL\"))");
  integer fault = $c32("atoi(getenv(\"FAULT\"))");

  reg [127:0] results[0:63];  // By the clock in which each is due.
  reg [63:0] due;
  reg [5:0] now;
  reg took_one;
  integer resting, blocks;

  wire takes = in_valid && in_ready;
  wire is_late = fault == DEPENDS_ON_DATA && in_block[0] || fault == SLOW_LATER && blocks > 300
      || fault == SLOW_INVERSE && decrypt;
  wire is_lost = fault == NEVER_ANSWERS || fault == HANGS_LATER && blocks > 300;
  wire [5:0] slot = now + latency[5:0] + {5'b0, is_late};
  wire [127:0] result = (decrypt && fault != WRONG_INVERSE ? in_block - key[127:0]
      : in_block + key[127:0]) ^ {127'b0, fault == MIXES_BLOCKS && took_one};

  assign in_ready  = resting == 0 && fault != NEVER_READY;
  assign out_valid = latency == 0 ? takes : due[now];
  assign out_block = latency == 0 ? result : results[now];

  always @(posedge clk) begin
    now <= now + 1;
    took_one <= takes;
    due[now] <= 0;
    if (resting != 0) resting <= resting - 1;
    if (fault == HOLDS_VALID && out_valid) due[now+6'd1] <= 1;
    if (takes) begin
      if (fault == FINISHES) $finish;
      due[slot] <= !is_lost && latency != 0;
      results[slot] <= result;
      resting <= fault == PAUSES && blocks % 8 == 7 ? interval : interval - 1;
      blocks <= blocks + 1;
    end
    if (!rst_n) {due, now, resting, blocks} <= 0;
  end
endmodule

module toy_256_forward (
    input wire clk, rst_n, key_valid, in_valid,
    input wire [255:0] key,
    input wire [127:0] in_block,
    output wire in_ready, out_valid,
    output wire [127:0] out_block
);
  toy #(256) core (.decrypt(1'b0), .*);
endmodule
