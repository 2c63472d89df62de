// Checks the files of `sealsim vectors` for the scheme gcm, with aes128 as the block cipher.
// Build it with their folder on the include path, and run it in that folder.
module gcm_testbench;
  `include "vectors.vh"

  reg [63:0] address[0:VECTORS-1];
  reg [63:0] counter[0:VECTORS-1];
  reg [8*PLAINTEXT_BYTES-1:0] plaintext[0:VECTORS-1];
  reg [8*CIPHERTEXT_BYTES-1:0] ciphertext[0:VECTORS-1];
  reg [8*TAG_BYTES-1:0] tag[0:VECTORS-1];
  reg passes[0:VECTORS-1];

  reg clk = 0, rst_n = 0, key_valid = 0, in_valid = 0;
  reg [127:0] in_block;
  wire in_ready, out_valid;
  wire [127:0] out_block;
  aes128 aes (
      .key(CIPHER_MAIN_KEY),
      .decrypt(1'b0),
      .*
  );
  always #1 clk = !clk;

  // Leaves the result in out_block.
  task encrypt(input [127:0] block);
    begin
      while (!in_ready) @(negedge clk);
      in_block = block;
      in_valid = 1;
      @(negedge clk) in_valid = 0;
      while (!out_valid) @(negedge clk);
    end
  endtask

  // The product of NIST SP 800-38D, section 6.3.
  function automatic [127:0] times(input [127:0] x, input [127:0] y);
    integer i;
    begin
      times = 0;
      for (i = 127; i >= 0; i = i - 1) begin
        if (x[i]) times = times ^ y;
        y = (y >> 1) ^ (y[0] ? {8'he1, 120'b0} : 128'b0);
      end
    end
  endfunction

  reg [95:0] iv;
  reg [127:0] hash_key, sum, block;
  reg [8*PLAINTEXT_BYTES-1:0] opened;
  reg passed;
  integer v, offset, refused = 0;

  initial begin
    $readmemh("address.hex", address);
    $readmemh("counters.hex", counter);
    $readmemh("plaintext.hex", plaintext);
    $readmemh("ciphertext.hex", ciphertext);
    $readmemh("tag.hex", tag);
    $readmemh("passes.hex", passes);
    repeat (2) @(negedge clk);
    rst_n = 1;
    key_valid = 1;
    @(negedge clk) key_valid = 0;
    encrypt(0);
    hash_key = out_block;

    for (v = 0; v < VECTORS; v = v + 1) begin
      iv  = {address[v][35:4], counter[v]};
      sum = 0;
      for (offset = 0; offset < PLAINTEXT_BYTES; offset = offset + 16) begin
        block = ciphertext[v][8*(PLAINTEXT_BYTES-offset)-1-:128];
        sum   = times(sum ^ block, hash_key);
        encrypt({iv, 32'd2 + offset / 32'd16});
        opened[8*(PLAINTEXT_BYTES-offset)-1-:128] = block ^ out_block;
      end
      encrypt({iv, 32'd1});
      sum = times(sum ^ {96'b0, 32'd8 * PLAINTEXT_BYTES}, hash_key) ^ out_block;
      passed = sum[127-:TAG_BITS] == tag[v][8*TAG_BYTES-1-:TAG_BITS];
      if (opened !== plaintext[v] || passed !== passes[v]) $fatal(1, "vector %0d differs", v);
      if (!passed) refused = refused + 1;
    end
    $display("all %0d vectors agree, and %0d of them failed their check", VECTORS, refused);
    $finish;
  end
endmodule
