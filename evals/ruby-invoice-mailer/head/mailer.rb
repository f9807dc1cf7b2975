require_relative "invoice"

class Mailer
  DEFAULTS = {
    from: "billing@example.com",
    cc: ["archive@example.com"]
  }.freeze

  def initialize(transport)
    @transport = transport
  end

  def send_invoice(invoice)
    customer = invoice.customer
    message = DEFAULTS.merge(to: customer.email, subject: subject(invoice))
    message[:cc] << customer.accountant if customer.accountant
    message[:body] = invoice.to_text
    @transport.deliver(message)
  end

  def send_all(invoices)
    invoices.each { |invoice| send_invoice(invoice) }
  end

  private

  def subject(invoice)
    "Invoice #{invoice.number}"
  end
end
