Customer = Struct.new(:email, :accountant)
Line = Struct.new(:title, :cents)

Invoice = Struct.new(:number, :customer, :lines) do
  def total
    lines.sum(&:cents)
  end

  def to_text
    rows = lines.map { |line| "#{line.title}: #{money(line.cents)}" }
    [*rows, "Total: #{money(total)}"].join("\n")
  end

  private

  def money(cents)
    format("%.2f", Rational(cents, 100))
  end
end
