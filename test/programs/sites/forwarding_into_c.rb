# From Ruby 3.4 on, some instructions store their cache only after a C method has returned.
# mode: sites
GC.disable
class Relay
  def pass(...) = :a.to_proc(...) # site: to_proc calls=100 misses=1
  def hash = super # site: hash calls=100 misses=1
end

relay = Relay.new
100.times do
  relay.pass
  relay.hash
end
