# frozen_string_literal: true

def checksum(text)
  sum = i = 0
  while i < text.bytesize
    sum = ((sum * 31) + text.getbyte(i)) & 0xffffffff
    i += 1
  end
  sum
end

puts checksum("rbsight " * 4_000_000)
